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

using Samples = std::valarray<double>;

constexpr int most_total_degree = 14;
constexpr int refinements = 5;

/// The factors that bring a sum of the columns nearest to `wanted`, by Gram-Schmidt.
std::vector<double> least_squares(std::vector<Samples> columns, const Samples& wanted) {
    const int unknowns = size_of(columns);
    columns.push_back(wanted);
    std::vector<std::vector<double>> shares(unknowns, std::vector<double>(unknowns + 1));
    for (int row = 0; row < unknowns; ++row) {
        const double norm = (columns[row] * columns[row]).sum();
        for (int later = row + 1; later <= unknowns; ++later) {
            shares[row][later] = (columns[row] * columns[later]).sum() / norm;
            columns[later] -= shares[row][later] * columns[row];
        }
    }
    std::vector<double> factors(unknowns);
    for (int row = unknowns - 1; row >= 0; --row) {
        factors[row] = shares[row][unknowns];
        for (int later = row + 1; later < unknowns; ++later)
            factors[row] -= shares[row][later] * factors[later];
    }
    return factors;
}

/// With the coefficients rounded as a kernel has them.
Samples evaluate(const std::vector<double>& polynomial, const Samples& at) {
    Samples values(sample_count);
    for (const double coefficient : polynomial)
        values = values * at + double{static_cast<float>(coefficient)};
    return values;
}

/// The error of N / D is (N - value D) / D, which is linear if the last D is taken from the fit
/// before.
Ratio fit_degree(int total_degree, const Samples& r2, const Samples& values,
                 const Samples& weights) {
    const int terms = (total_degree + 1) / 2;  // of the numerator
    Ratio ratio = {{}, {1}};
    for (int pass = 0; pass < refinements; ++pass) {
        const Samples scale = weights / evaluate(ratio.denominator, r2);
        std::vector<Samples> columns;
        for (int power = terms - 1; power >= 0; --power)
            columns.emplace_back(scale * std::pow(r2, static_cast<double>(power)));
        for (int power = total_degree + 1 - terms; power > 0; --power)
            columns.emplace_back(-scale * values * std::pow(r2, static_cast<double>(power)));
        const std::vector<double> factors = least_squares(columns, scale * values);
        ratio = {{factors.begin(), factors.begin() + terms},
                 {factors.begin() + terms, factors.end()}};
        ratio.denominator.push_back(1);
    }

    // A leading 1 turns a kernel's first multiply-add, which would hold two constants, into a sum.
    const double leading = ratio.denominator.front();
    for (double& coefficient : ratio.numerator) coefficient /= leading;
    for (double& coefficient : ratio.denominator) coefficient /= leading;
    return ratio;
}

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

std::optional<Ratio> fit_ratio(const FitTarget& target) {
    Samples r2(sample_count), values(sample_count), weights(sample_count);
    for (int k = 0; k < sample_count; ++k) {
        const double fraction = static_cast<double>(k) / (sample_count - 1);
        r2[k] = square(fraction * target.cutoff);
        values[k] = target.value(r2[k]);
        weights[k] = std::pow(fraction, target.weight_power);
    }
    for (int degree = 2; degree <= most_total_degree; ++degree) {
        const Ratio ratio = fit_degree(degree, r2, values, weights);
        const Samples denominator = evaluate(ratio.denominator, r2);
        const Samples errors = weights * (evaluate(ratio.numerator, r2) / denominator - values);
        const bool has_no_pole = denominator.min() * denominator.max() > 0;
        if (has_no_pole && std::sqrt((errors * errors).sum() / sample_count) <= target.tolerance)
            return ratio;
    }
    return std::nullopt;
}

}  // namespace tessera::forces
