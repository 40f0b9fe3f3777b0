#pragma once

#include <cstdint>
#include <limits>

#include "mpi/communicator.h"
#include "run/options.h"

namespace tessera::run {

/// What the parts of a run share.
struct RunContext {
    const System& system;
    const Settings& settings;
    const RunOptions& options;
    const mpi::Communicator& ranks;
    output::Recorder* recorder = nullptr;  // on the root alone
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
