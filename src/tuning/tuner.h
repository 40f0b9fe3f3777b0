#pragma once

#include <functional>
#include <string>

#include "tuning/exploration.h"
#include "tuning/space.h"

namespace tessera::tuning {

/// Seconds per step. Throws std::runtime_error for a tuning that gives wrong answers or cannot run.
using Timer = std::function<double(const Tuning&)>;

struct Result {
    Tuning tuning;
    double seconds = 0;  // per step
};

/// Finds fast tunings in a space.
class Tuner {
public:
    /// `tell` receives a line for each timing and each failure.
    Tuner(const Space& space, Timer timer, std::function<void(const std::string&)> tell);

    /// The best few tunings found within the budget, or in the whole space.
    std::vector<Tuning> search(const Budget& budget);
    std::vector<Tuning> search_everything();

    /// The fastest of many timings is partly luck, so the finalists are retimed in turns. Results
    /// are in the finalists' order; a failure takes infinite time.
    std::vector<Result> race(const std::vector<Tuning>& finalists, int rounds);

    int timed() const { return timed_; }  // timings made by searches
    int rejected() const { return rejected_; }

private:
    std::optional<double> time(const Tuning& tuning);
    Measure measure();
    std::vector<Tuning> best_of(const std::vector<Timing>& timings, int count) const;

    const Space& space_;
    Timer timer_;
    std::function<void(const std::string&)> tell_;
    int timed_ = 0, rejected_ = 0;
};

Result fastest(const std::vector<Result>& results);

}  // namespace tessera::tuning
