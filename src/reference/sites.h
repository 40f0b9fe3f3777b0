#pragma once

#include "model/state.h"
#include "model/system.h"
#include "reference/force.h"

namespace tessera::reference {

/// Moves the forces on virtual sites to their parents, and corrects the virial for the move.
void spread_site_forces(const System& system, const State& state, Evaluation& result);

}  // namespace tessera::reference
