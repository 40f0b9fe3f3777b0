#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tuning/regression.h"

namespace tessera::tuning {

/// A positive time, or nothing for a point that fails.
using Measure = std::function<std::optional<double>(const Point&)>;

struct Timing {
    Point point;
    double time = 0;  // infinite if it failed
};

struct Budget {
    int points = 0;
    std::function<double()> time_spent = [] { return 0.0; };  // as a fraction of the time limit
};

int count_points(const Shape& shape);

/// The default number of timings: a tenth of the space, within limits.
int usual_budget(const Shape& shape);

/// Spends half of the budget on a random sample, and the rest on what a regression of all timings
/// so far expects to be fastest. No point is measured twice. The fastest comes first.
std::vector<Timing> explore(const Shape& shape, const Measure& measure, const Budget& budget,
                            std::uint64_t seed);

/// Times every point, and returns the fastest first.
std::vector<Timing> measure_everything(const Shape& shape, const Measure& measure);

}  // namespace tessera::tuning
