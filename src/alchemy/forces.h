#pragma once

#include <memory>
#include <vector>

#include "alchemy/perturbed_pair_list.h"
#include "alchemy/two_meshes.h"

namespace tessera::alchemy {

/// What a deck with perturbed terms has in place of its mesh: the meshes, and all else that depends
/// on lambda. Unless it `keeps_decks_mesh`, perturbed charges may make do with one transform.
std::vector<std::unique_ptr<domain::Force>> make_forces(
    domain::Domain& domain, const System& system, const Settings& settings,
    const PerturbedPairList& pairs, const MakeMesh& make_mesh, bool keeps_decks_mesh);

}  // namespace tessera::alchemy
