#pragma once

#include <array>
#include <string>
#include <vector>

// The patterns of reduction, their inputs, and their exact answers.
namespace tessera::bench {

#include "kernels/bench/patterns.h"

using Element = std::array<float, MOST_FIELDS>;

/// The whole numbers that a field is drawn from. They are small enough for a team's float sum to be
/// exact, so a device must match the exact answer in every bit.
struct FieldRange {
    int low, high;
};

struct Pattern {
    std::string name;
    int operation;  // from kernels/bench/patterns.h
    bool interleaved;
    int sums;
    std::vector<FieldRange> fields;
    Element last;  // outside the ranges, so that it holds an extreme
};

const std::vector<Pattern>& all_patterns();

/// Elements that repeat with a prime period, and then the pattern's last one.
struct Input {
    Input(const Pattern& pattern, int elements);

    int count;
    std::vector<Element> period;
    Element last;

    const Element& first() const { return count > 1 ? period.front() : last; }
};

/// What the kernel leaves behind.
struct Totals {
    std::vector<double> sums;
    double minimum, maximum;
};

struct Answer {
    std::string name;
    double value;

    bool operator==(const Answer&) const = default;
};
using Answers = std::vector<Answer>;

Totals exact_totals(const Pattern& pattern, const Input& input);
Answers answers_from(const Pattern& pattern, const Input& input, const Totals& totals);

}  // namespace tessera::bench
