#include "bench/patterns.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "support/arithmetic.h"

namespace tessera::bench {
namespace {

constexpr int longest_period = 65521;

/// The terms that one element adds to the sums.
std::vector<double> terms_of(int operation, const Element& element, double pivot) {
    const auto [a, b, c, d, u, v] = element;
    switch (operation) {
        case DOT:
            return {a * b};
        case COMPLEX_SUM:
            return {a, b};
        case FIELD_SUMMARY:
            return {a, a * b, a * b * c, a * b * (u * u + v * v) / 2, a * d};
        case STATISTICS:
            return {1, a - pivot, square(a - pivot)};
        default:
            return {};
    }
}

}  // namespace

const std::vector<Pattern>& all_patterns() {
    static const std::vector<Pattern> patterns = {
        {"dot", DOT, false, 1, {{-20, 31}, {-25, 31}}, {40, -50}},
        {"complex-sum", COMPLEX_SUM, true, 2, {{-500, 600}, {-700, 400}}, {900, 800}},
        {"split-complex-sum", COMPLEX_SUM, false, 2, {{-500, 600}, {-700, 400}}, {900, 800}},
        {"complex-minimum", COMPLEX_MINIMUM, true, 0, {{-900, -6}, {-900, 900}}, {3, -4}},
        {"field-summary",
         FIELD_SUMMARY,
         false,
         5,
         {{1, 4}, {1, 4}, {1, 60}, {1, 200}, {-5, 5}, {-5, 5}},
         {5, 6, 70, 300, 7, -8}},
        {"statistics", STATISTICS, false, 3, {{9985, 10015}}, {10100}}};
    return patterns;
}

Input::Input(const Pattern& pattern, int elements)
    : count(elements), period(std::min(elements - 1, longest_period)), last(pattern.last) {
    std::mt19937 random(elements);
    for (Element& element : period) {
        for (int field = 0; field < size_of(pattern.fields); ++field) {
            const auto [low, high] = pattern.fields[field];
            element[field] = static_cast<float>(std::uniform_int_distribution(low, high)(random));
        }
    }
}

// Every term and every sum is a multiple of a half that a double holds exactly.
Totals exact_totals(const Pattern& pattern, const Input& input) {
    Totals totals = {std::vector<double>(pattern.sums), HUGE_VAL, -HUGE_VAL};
    const auto add = [&](const Element& element, int times) {
        const std::vector<double> terms = terms_of(pattern.operation, element, input.first()[0]);
        for (int sum = 0; sum < pattern.sums; ++sum) totals.sums[sum] += times * terms[sum];
        const double value = pattern.operation == COMPLEX_MINIMUM
                                 ? std::norm(std::complex<double>(element[0], element[1]))
                                 : element[0];
        totals.minimum = std::min(totals.minimum, value);
        totals.maximum = std::max(totals.maximum, value);
    };
    for (int index = 0; index < size_of(input.period); ++index)
        add(input.period[index], divide_up(input.count - 1 - index, size_of(input.period)));
    add(input.last, 1);
    return totals;
}

Answers answers_from(const Pattern& pattern, const Input& input, const Totals& totals) {
    const std::vector<double>& sums = totals.sums;
    switch (pattern.operation) {
        case DOT:
            return {{"dot", sums[0]}};
        case COMPLEX_SUM:
            return {{"real", sums[0]}, {"imaginary", sums[1]}};
        case COMPLEX_MINIMUM:
            return {{"least_modulus", std::sqrt(totals.minimum)}};
        case FIELD_SUMMARY:
            return {{"volume", sums[0]},
                    {"mass", sums[1]},
                    {"internal_energy", sums[2]},
                    {"kinetic_energy", sums[3]},
                    {"pressure", sums[4]}};
        default:
            const double shift = sums[1] / sums[0];
            return {{"count", sums[0]},
                    {"min", totals.minimum},
                    {"max", totals.maximum},
                    {"mean", input.first()[0] + shift},
                    {"std", std::sqrt(sums[2] / sums[0] - square(shift))}};
    }
}

}  // namespace tessera::bench
