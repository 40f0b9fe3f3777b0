#pragma once

#include <optional>

#include "model/settings.h"
#include "model/system.h"

namespace tessera::dynamics {

/// The massless site of a four-point water: a mean of its atoms, in which each hydrogen has
/// `weight`.
struct WaterSite {
    int oxygen = 0, site = 0;
    double weight = 0;
};

/// Nothing unless all the molecule's virtual sites are such.
std::optional<std::vector<WaterSite>> water_sites_of(const MoleculeType& molecule);

/// Whether the update can spread and construct all virtual sites itself, which saves two launches:
/// they belong to waters, and nothing else in a step needs their forces or moves their parents.
bool sites_suit_the_update(const System& system, const Settings& settings);

}  // namespace tessera::dynamics
