#pragma once

#include <memory>
#include <string>

#include "engine/options.h"
#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"
#include "mpi/communicator.h"
#include "mpi/placement.h"

namespace tessera::run {

/// Why a simulation may not use a stored tuning; empty if it may.
std::string why_untuned(const engine::SimulationOptions& options, int ranks);

/// Opens this rank's device, and checks it before its first use. Every rank calls.
mpi::Placement place_on_checked_device(const engine::SimulationOptions& options,
                                       const mpi::Communicator& ranks);

/// A simulation that takes over a device that is open already.
std::unique_ptr<Simulation> make_simulation(mpi::Placement placement, const System& system,
                                            const Settings& settings, State state,
                                            const engine::SimulationOptions& options,
                                            const mpi::Communicator& ranks);

/// Opens the chosen backend. `system` must outlive the result. Every rank passes the whole state.
std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const engine::SimulationOptions& options,
                                            const mpi::Communicator& ranks);

}  // namespace tessera::run
