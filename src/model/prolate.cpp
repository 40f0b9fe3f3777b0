#include "model/prolate.h"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "support/arithmetic.h"

namespace tessera {
namespace {

constexpr int series_terms = 64;
constexpr double negligible_term = 1e-22;

/// Within 2e-8 of the spectrum at a bandwidth of 12, and 3e-6 at the widest.
constexpr int spectrum_terms = 15;

/// A power series that solves (1 - x^2) f'' - 2 x f' + (eigenvalue - c^2 x^2) f = 0, after the
/// coefficient of x^-2 that it would need. Going down from the highest power keeps the solution
/// that is finite at x = 1.
std::vector<double> descending_series(double bandwidth, double eigenvalue) {
    std::vector<double> series(series_terms + 2);
    series[series_terms] = 1e-100;
    for (int n = series_terms - 1; n >= 0; --n) {
        const double above = (2 * n + 2) * (2 * n + 1) * series[n + 2];
        series[n] =
            (above - (2 * n * (2 * n + 1) - eigenvalue) * series[n + 1]) / square(bandwidth);
    }
    return series;
}

/// Where a function changes its sign between two points.
double root_between(double low, double high, const std::function<double(double)>& function) {
    const bool starts_positive = function(low) > 0;
    for (int halving = 0; halving < 56; ++halving) {
        const double middle = 0.5 * (low + high);
        ((function(middle) > 0) == starts_positive ? low : high) = middle;
    }
    return high;
}

}  // namespace

Prolate::Prolate(double bandwidth) : bandwidth_(bandwidth) {
    if (!(bandwidth >= 1 && bandwidth <= widest_bandwidth))
        throw std::invalid_argument("a prolate function needs a bandwidth from 1 to 24");
    // The lowest eigenvalue is below c, and the next even one above 2c.
    const double eigenvalue = root_between(
        0, 2 * bandwidth, [&](double trial) { return descending_series(bandwidth, trial)[0]; });
    const std::vector<double> unscaled = descending_series(bandwidth, eigenvalue);
    for (int n = 1; n <= series_terms; ++n) series_.push_back(unscaled[n] / unscaled[1]);
    while (std::abs(series_.back()) < negligible_term) series_.pop_back();
}

double Prolate::operator()(double x) const {
    double value = 0;
    for (int n = size_of(series_) - 1; n >= 0; --n) value = value * x * x + series_[n];
    return value;
}

double Prolate::moment(int power) const {
    double sum = 0;
    for (int n = size_of(series_) - 1; n >= 0; --n) sum += series_[n] / (2 * n + power + 1);
    return sum;
}

double Prolate::first_zero() const {
    const double step = 1 / square(bandwidth_);
    double beyond = 1 + step;
    while ((*this)(beyond) > 0) beyond += step;
    return root_between(beyond - step, beyond, *this);
}

// By Newton's divided differences.
std::vector<double> interpolating_polynomial(const std::function<double(double)>& function,
                                             int terms) {
    std::vector<double> nodes, differences;
    for (int k = 0; k < terms; ++k) {
        nodes.push_back(std::cos(std::numbers::pi * k / (terms - 1)));
        differences.push_back(function(nodes.back()));
    }
    for (int span = 1; span < terms; ++span) {
        for (int k = terms - 1; k >= span; --k)
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - span]);
    }
    std::vector<double> polynomial;
    for (int k = terms - 1; k >= 0; --k) {
        polynomial.push_back(differences[k]);
        for (int n = size_of(polynomial) - 1; n > 0; --n)
            polynomial[n] -= nodes[k] * polynomial[n - 1];
    }
    return {polynomial.rbegin(), polynomial.rend()};
}

ProlateSplitting::ProlateSplitting(double bandwidth, double cutoff)
    : psi_(bandwidth),
      cutoff_(cutoff),
      area_(psi_.moment(0)),
      highest_wave_number_(psi_.first_zero() * bandwidth / cutoff) {}

double ProlateSplitting::potential(double r2) const {
    const double x2 = r2 / square(cutoff_);
    if (x2 > 1) return 1 / std::sqrt(r2);
    double sum = 0;
    for (int n = size_of(psi_.series()) - 1; n >= 0; --n)
        sum = sum * x2 + psi_.series()[n] / (2 * n + 1);
    return sum / (area_ * cutoff_);
}

double ProlateSplitting::force(double r2) const {
    const double x2 = r2 / square(cutoff_);
    if (x2 > 1) return 1 / (r2 * std::sqrt(r2));
    double sum = 0;
    for (int n = size_of(psi_.series()) - 1; n > 0; --n)
        sum = sum * x2 - psi_.series()[n] * (2 * n) / (2 * n + 1);
    return sum / (area_ * cutoff_ * square(cutoff_));
}

double ProlateSplitting::integral_of_remainder() const {
    return 2 * std::numbers::pi * square(cutoff_) * psi_.moment(2) / area_;
}

double ProlateSplitting::force_jump() const {
    return psi_(1) / area_;
}

double ProlateSplitting::spectrum(double wave_number) const {
    return wave_number < highest_wave_number_ ? psi_(wave_number * cutoff_ / psi_.bandwidth()) : 0;
}

std::vector<double> ProlateSplitting::spectrum_polynomial() const {
    return interpolating_polynomial(
        [&](double u) { return spectrum(highest_wave_number_ * std::sqrt(0.5 * (u + 1))); },
        spectrum_terms);
}

double ProlateSplitting::highest_m2() const {
    return square(highest_wave_number_ / (2 * std::numbers::pi));
}

}  // namespace tessera
