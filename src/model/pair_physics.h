#pragma once

#include <vector>

#include "model/settings.h"

// Like the formulas that take them, these records are in the global namespace.
using real = double;
#include "kernels/formulas/perturbed_forms.h"

namespace tessera {

/// For perturbed pairs within the cut-off, and for those that are excluded.
PairPhysics pair_physics(const Settings& settings);

/// For perturbed 1-4 pairs, which have the soft core and nothing else of the settings.
PairPhysics listed_pair_physics(const Settings& settings);

/// The fields in order, as a kernel initialises the record.
std::vector<double> fields_of(const PairPhysics& physics);

}  // namespace tessera
