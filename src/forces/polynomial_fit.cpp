#include "forces/polynomial_fit.h"

#include <cmath>
#include <valarray>

#include "support/arithmetic.h"

namespace tessera::forces {
namespace {

constexpr int sample_count = 400;

/// Enough for an Ewald tolerance of 1e-12; beyond it float arithmetic gains nothing.
constexpr int most_terms = 22;

/// A polynomial, known both by its coefficients and by its weighted values at the samples.
struct Basis {
    std::valarray<double> coefficients = std::valarray<double>(most_terms + 1);
    std::valarray<double> values = std::valarray<double>(sample_count);

    void subtract(double factor, const Basis& other) {
        coefficients -= factor * other.coefficients;
        values -= factor * other.values;
    }

    /// The multiple of these values that comes nearest to others.
    double share_of(const std::valarray<double>& others) const {
        return (others * values).sum() / (values * values).sum();
    }
};

}  // namespace

// Builds polynomials that are orthogonal on the samples, so that each degree only adds a term.
std::vector<double> fit_polynomial(const FitTarget& target) {
    std::valarray<double> argument(sample_count), residual(sample_count);
    Basis previous, current;
    current.coefficients[0] = 1;
    for (int k = 0; k < sample_count; ++k) {
        const double fraction = (k + 0.5) / sample_count, r2 = square(fraction * target.cutoff);
        argument[k] = r2 - target.centre;
        current.values[k] = std::pow(fraction, target.weight_power);
        residual[k] = current.values[k] * target.value(r2);
    }

    std::valarray<double> fit(most_terms + 1);
    int terms = 1;
    for (;; ++terms) {
        const double share = current.share_of(residual);
        fit += share * current.coefficients;
        residual -= share * current.values;
        if (terms == most_terms ||
            std::sqrt((residual * residual).sum() / sample_count) <= target.tolerance)
            break;

        Basis next = {current.coefficients.shift(-1), argument * current.values};
        next.subtract(current.share_of(next.values), current);
        if (terms > 1) next.subtract(previous.share_of(next.values), previous);
        previous = current;
        current = next;
    }
    std::vector<double> highest_first;
    for (int power = terms - 1; power >= 0; --power) highest_first.push_back(fit[power]);
    return highest_first;
}

}  // namespace tessera::forces
