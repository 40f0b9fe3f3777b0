#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "app/deck_options.h"
#include "engine/options.h"
#include "run/exchange_rules.h"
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
    int copy = 0;                  // of a deck that is repeated; it is added to the deck's seeds
    std::filesystem::path plumed;  // its input
};

/// Reads the decks, builds the runs, and takes them to their ends or to a stop. All take the first
/// one's device and wall times.
ExitStatus carry_out(const std::vector<RunJob>& jobs, const run::ExchangeOptions& exchange);

/// Reads the deck and evaluates a trajectory with it. The job gives the files' names, the device
/// and the wall time, and `options` the rest.
ExitStatus rerun(const RunJob& job, run::RerunOptions options);

}  // namespace tessera::app
