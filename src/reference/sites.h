#pragma once

#include <span>

#include "model/state.h"
#include "model/system.h"
#include "reference/force.h"

namespace tessera::reference {

void construct_sites(const System& system, const Box& box, std::span<Vec3> positions);

/// Moves the forces on virtual sites to their parents, and corrects the virial for the move.
void spread_site_forces(const System& system, const State& state, Evaluation& result);

}  // namespace tessera::reference
