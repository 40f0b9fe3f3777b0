#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/simulation.h"

namespace tessera::output {

struct MinimisationReport {
    bool converged = false;
    double potential = 0;
    double largest_force = 0;
    int atom = 0;  // the atom with the largest force
};

/// A run's progress and timings. Times cover this process only, not earlier parts of the run.
struct Report {
    std::int64_t steps = 0;  // since the start of the run
    bool finished = false;
    int ranks = 1;
    std::uint64_t seed = 0;
    bool deterministic = false;
    Description description;

    double first_step_seconds = 0;  // from the start of the process to the end of its first step
    double loop_seconds = 0;
    std::int64_t loop_steps = 0;
    std::vector<PhaseTime> phases;
    std::int64_t peak_host_bytes = 0;  // of the largest rank

    std::optional<MinimisationReport> minimisation;
};

inline double ns_per_day(std::int64_t steps, double time_step, double seconds) {
    constexpr double seconds_per_day = 86400, ps_per_ns = 1000;
    const double simulated = static_cast<double>(steps) * time_step / ps_per_ns;
    return seconds > 0 ? simulated * seconds_per_day / seconds : 0;
}

}  // namespace tessera::output
