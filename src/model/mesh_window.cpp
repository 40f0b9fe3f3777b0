#include "model/mesh_window.h"

#include <cmath>
#include <numbers>

#include "kernels/host_dialect.h"
#include "model/ewald.h"
#include "model/prolate.h"
#include "support/arithmetic.h"

#include "kernels/formulas/bspline.h"
#include "kernels/formulas/piecewise_window.h"

namespace tessera {

MeshWindow::MeshWindow(int order, double bandwidth) : order_(order) {
    if (bandwidth == 0) return;
    const Prolate psi(bandwidth);
    const auto height = [&](int point, double fraction) {
        return psi(2 * (point + 1 - fraction) / order - 1) - psi(1);
    };
    for (int point = 0; point < order; ++point) {
        const auto weight = [&](double u) {
            const double fraction = 0.5 * (u + 1);
            double total = 0;
            for (int other = 0; other < order; ++other) total += height(other, fraction);
            return height(point, fraction) / total;
        };
        const std::vector<double> piece = interpolating_polynomial(weight, terms());
        pieces_.insert(pieces_.end(), piece.begin(), piece.end());
    }
}

void MeshWindow::weights_at(double fraction, double* weights, double* slopes) const {
    if (pieces_.empty()) {
        bspline_weights(order_, fraction, weights, slopes);
    } else {
        piecewise_weights(order_, pieces_.data(), terms(), fraction, weights, slopes);
    }
}

std::vector<double> MeshWindow::transform(const std::vector<double>& angles) const {
    constexpr int samples_per_cell = 64;
    std::vector<double> values(angles.size()), weights(order_), slopes(order_);
    for (int sample = 0; sample < samples_per_cell / 2; ++sample) {  // the window is even
        const double fraction = (sample + 0.5) / samples_per_cell;
        weights_at(fraction, weights.data(), slopes.data());
        for (int point = 0; point < order_; ++point) {
            const double from_centre = point + 1 - fraction - 0.5 * order_;
            const double share = 2 * weights[point] / samples_per_cell;
            for (int k = 0; k < size_of(angles); ++k)
                values[k] += share * std::cos(angles[k] * from_centre);
        }
    }
    return values;
}

std::vector<double> MeshWindow::moduli(int points) const {
    if (pieces_.empty()) return bspline_moduli(points, order_);
    std::vector<double> angles;
    for (int index = 0; index < points; ++index)
        angles.push_back(2 * std::numbers::pi * std::min(index, points - index) / points);
    std::vector<double> values = transform(angles);
    for (double& value : values) value *= value;
    return values;
}

}  // namespace tessera
