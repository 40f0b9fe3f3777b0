#pragma once

#include <vector>

namespace tessera {

/// The function with which a charge is spread on `order` points along each axis.
class MeshWindow {
public:
    /// A B-spline if the bandwidth is zero. Otherwise a prolate function, changed in two ways. It
    /// is lowered by its value at the edge, or the energy would jump whenever an atom changes
    /// cells. And an atom's weights are scaled to add up to 1, so that a constant potential,
    /// however high, exerts no force.
    MeshWindow(int order, double bandwidth);

    /// For piecewise_weights(); empty for a B-spline.
    const std::vector<double>& pieces() const { return pieces_; }
    int terms() const { return order_ + 2; }

    /// As bspline_weights().
    void weights_at(double fraction, double* weights, double* slopes) const;

    /// The Fourier transform at angles in radians per cell.
    std::vector<double> transform(const std::vector<double>& angles) const;

    /// What the influence function is divided by, for each frequency of an axis of `points`.
    std::vector<double> moduli(int points) const;

private:
    int order_;
    std::vector<double> pieces_;
};

}  // namespace tessera
