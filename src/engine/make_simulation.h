#pragma once

#include <memory>
#include <optional>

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
    bool keep_deck_mesh = false;   // the deck's Coulomb cut-off, grid and splitting hold
    bool single_point = false;     // no step will be taken, so lists need no buffer
    std::optional<int> pme_ranks;  // empty: a cost model chooses
    search::Tuning tuning;
};

/// The settings that a simulation with these options really uses.
Settings settings_as_run(const System& system, const Settings& settings, const Box& box,
                         const SimulationOptions& options);

/// Opens the chosen backend. `system` must outlive the result. Every rank passes the whole state.
std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const SimulationOptions& options,
                                            const domain::Communicator& ranks);

}  // namespace tessera::engine
