#pragma once

#include <cstdint>
#include <optional>

#include "app/deck_options.h"
#include "engine/options.h"
#include "run/options.h"
#include "run/rerun.h"

namespace tessera::app {

/// What `run` and `mdrun` read from their command lines.
struct RunJob {
    DeckOptions deck;
    run::RunOptions run;
    engine::SimulationOptions simulation;
    std::optional<std::int64_t> steps;    // in place of the deck's; negative for no limit
    bool counts_from_checkpoint = false;  // `steps` are further steps
    bool times_second_half = false;
};

/// Reads the deck, builds the run, and takes it to its end or to a stop.
ExitStatus carry_out(RunJob job);

/// Reads the deck and evaluates a trajectory with it. The job gives the files' names, the device
/// and the wall time, and `options` the rest.
ExitStatus rerun(const RunJob& job, run::RerunOptions options);

}  // namespace tessera::app
