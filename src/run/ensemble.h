#pragma once

#include <functional>
#include <vector>

#include "engine/options.h"
#include "run/exchange_rules.h"
#include "run/origin.h"

namespace tessera::run {

/// What a deck holds.
struct Input {
    System system;
    Settings settings;
    State state;
};

/// One run of an ensemble, before anything has been read.
struct Replica {
    RunOptions options;
    std::function<Input(Origin&)> read;  // by the origin's ranks; replicas read side by side
};

/// Builds the runs and takes them to their ends, or to a stop. One run is an ensemble of one. No
/// file changes until every simulation has been made. Every rank calls.
Outcome run_ensemble(const std::vector<Replica>& all, const engine::SimulationOptions& options,
                     const ExchangeOptions& exchange, const mpi::Communicator& world);

}  // namespace tessera::run
