#pragma once

#include <memory>
#include <optional>
#include <string>

#include "domain/communicator.h"
#include "gpu/selection.h"
#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"
#include "search/tuning.h"

namespace tessera::engine {

struct SimulationOptions {
    gpu::DeviceOptions device;
    bool deterministic = false;
    bool untuned = false;           // leaves aside what `tessera tune` has stored
    bool single_point = false;      // no step will be taken, so lists need no buffer
    std::optional<int> pme_ranks;   // empty: a cost model chooses
    search::Tuning tuning;          // make_simulation() puts a stored one in its place
    bool keeps_conditions = false;  // lists follow the state's `start`, not its present
};

/// Why a simulation may not use a stored tuning; empty if it may.
std::string why_untuned(const SimulationOptions& options, int ranks);

/// Opens the chosen backend. `system` must outlive the result. Every rank passes the whole state.
std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const SimulationOptions& options,
                                            const domain::Communicator& ranks);

}  // namespace tessera::engine
