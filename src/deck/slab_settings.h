#pragma once

#include "deck/mdp.h"
#include "model/settings.h"

namespace tessera::deck {

/// The non-bonded settings come first.
SlabSettings read_slab(const Mdp& mdp, const Settings& settings);

/// The atom types of the two walls, or none. A .tpr names them by their numbers.
Words wall_type_names(const Mdp& mdp, const SlabSettings& slab);

}  // namespace tessera::deck
