#pragma once

#include <cstdint>
#include <limits>

#include "mpi/communicator.h"
#include "run/options.h"

namespace tessera::run {

/// What an ensemble adds to the files of one of its runs.
struct Annex {
    ForceStates records;      // for checkpoints; their names begin with "ensemble"
    std::string log_entries;  // written, and cleared, when the run next advances
    std::function<std::string()> log_ending;
};

/// Where a run stands, in a form that ranks can send.
struct Standing {
    Outcome outcome = Outcome::paused;
    std::int64_t step = 0;
    std::int64_t steps_done = 0;
    std::int64_t steps_in_all = 0;  // negative for no limit
    int restart_interval = 1;
    double ns_per_day = 0;
    double timed_seconds = 0;
};

/// What the parts of a run share.
struct RunContext {
    const System& system;
    const Settings& settings;
    const RunOptions& options;
    const mpi::Communicator& ranks;
    output::Recorder* recorder = nullptr;  // on the root alone
    Annex* annex = nullptr;
};

struct LoopStart {
    std::int64_t step = 0;           // where the simulation stands
    std::int64_t recorded_from = 0;  // the outputs hold the steps before this already
    std::uint64_t seed = 0;
    std::optional<State> resumed;  // what the simulation was made from
    bool constrains = false;
};

inline std::int64_t last_step_of(const Settings& settings) {
    constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
    if (settings.steps < 0 || settings.steps > never - settings.first_step) return never;
    return settings.first_step + settings.steps;
}

}  // namespace tessera::run
