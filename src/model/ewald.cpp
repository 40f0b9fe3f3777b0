#include "model/ewald.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace tessera {
namespace {

/// Where a function that falls from 1 at zero reaches `level`.
template <class Function>
double crossing(Function falling, double level) {
    double low = 0, high = 32;  // both screening functions are zero in double precision by then
    for (int halving = 0; halving < 64; ++halving) {
        const double middle = 0.5 * (low + high);
        (falling(middle) > level ? low : high) = middle;
    }
    return high;
}

/// The cardinal B-spline of this order at 0, 1 ... order - 1.
std::vector<double> spline_at_integers(int order) {
    std::vector<double> values(order);
    values[1] = 1;
    for (int reached = 3; reached <= order; ++reached) {
        for (int x = reached - 1; x > 0; --x) {
            values[x] = (x * values[x] + (reached - x) * values[x - 1]) / (reached - 1);
        }
    }
    return values;
}

}  // namespace

double coulomb_splitting(double cutoff, double tolerance) {
    return crossing([](double beta_r) { return std::erfc(beta_r); }, tolerance) / cutoff;
}

double dispersion_screening(double beta_r) {
    const double x = beta_r * beta_r;
    return std::exp(-x) * (1 + x + 0.5 * x * x);
}

double dispersion_splitting(double cutoff, double tolerance) {
    return crossing(dispersion_screening, tolerance) / cutoff;
}

std::vector<double> bspline_moduli(int points, int order) {
    const std::vector<double> spline = spline_at_integers(order);
    std::vector<double> moduli(points);
    for (int frequency = 0; frequency < points; ++frequency) {
        std::complex<double> sum;
        for (int x = 1; x < order; ++x) {
            sum += std::polar(spline[x], 2 * std::numbers::pi * frequency * x / points);
        }
        moduli[frequency] = std::norm(sum);
    }
    // An odd order has a zero at the Nyquist frequency. GROMACS takes its neighbours' value.
    if (order % 2 == 1 && points % 2 == 0) moduli[points / 2] = moduli[points / 2 - 1];
    return moduli;
}

}  // namespace tessera
