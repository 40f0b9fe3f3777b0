#pragma once

#include <vector>

#include "model/energy_terms.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// The terms that GROMACS would list for this deck, in its order. All others are zero.
std::vector<EnergyTerm> reported_terms(const System& system, const Settings& settings);

}  // namespace tessera
