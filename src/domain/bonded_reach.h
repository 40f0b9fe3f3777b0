#pragma once

#include <vector>

#include "domain/templates.h"
#include "gpu/vector_types.h"
#include "model/settings.h"

namespace tessera::domain {

/// The atoms that a rank needs because it owns another, however far apart they are: the rest of its
/// listed terms, its parents if it is a virtual site, and the coupled constraints that LINCS looks
/// at.
struct BondedReach {
    BondedReach(const System& system, const Settings& settings);

    bool empty() const { return offsets.values.empty() && between_molecules.empty(); }

    PackedRows<int> offsets;              // by template atom
    std::vector<int2> between_molecules;  // an atom of the system, and one that it needs
};

}  // namespace tessera::domain
