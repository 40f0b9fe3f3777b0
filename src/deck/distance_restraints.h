#pragma once

#include "deck/mdp.h"
#include "model/system.h"

namespace tessera::deck {

/// Folds disre-fc and disre-weighting into the system's distance restraints, or removes these if
/// disre is off.
void apply_distance_restraint_options(const Mdp& mdp, Place topology, System& system);

}  // namespace tessera::deck
