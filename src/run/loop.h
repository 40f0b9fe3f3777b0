#pragma once

#include <cstdint>
#include <limits>

#include "run/run.h"

namespace tessera::run {

struct RunContext {
    const System& system;
    const Settings& settings;
    const RunOptions& options;
    const mpi::Communicator& ranks;
    output::Recorder* recorder;  // on the root alone
};

struct LoopStart {
    std::int64_t step = 0;           // where the simulation stands
    std::int64_t recorded_from = 0;  // the outputs hold the steps before this already
    std::uint64_t seed = 0;
    std::optional<State> resumed;  // what the simulation was made from; atoms on the root alone
    bool constrains = false;
};

inline std::int64_t last_step_of(const Settings& settings) {
    constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
    if (settings.steps < 0 || settings.steps > never - settings.first_step) return never;
    return settings.first_step + settings.steps;
}

/// Takes a simulation to the last step, a stop or a blow-up, and records it.
Outcome run_loop(const RunContext& run, Simulation& simulation, LoopStart start);

/// The same for a minimiser. Its result is the lowest structure, converged or not.
Outcome run_minimiser(const RunContext& run, Simulation& simulation, LoopStart start);

}  // namespace tessera::run
