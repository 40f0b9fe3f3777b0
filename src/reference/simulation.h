#pragma once

#include <memory>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"
#include "reference/force.h"

namespace tessera::reference {

/// Dynamics in double precision on the host. `system` must outlive the result.
std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const Forces& extra = {});

}  // namespace tessera::reference
