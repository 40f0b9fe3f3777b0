#pragma once

#include <optional>
#include <vector>

#include "domain/templates.h"
#include "gpu/vector_types.h"
#include "model/settings.h"

namespace tessera::domain {

/// Atoms that act on each other. The rank that owns one of them has the rest, at least in its halo.
struct LinkedAtoms {
    std::optional<int> molecule_type;  // in each of its molecules; empty: by the system's indices
    std::vector<int> atoms;
};

/// The atoms that a rank needs because it owns another, however far apart they are: those that
/// forces link it to, its parents if it is a virtual site, and the coupled constraints that LINCS
/// looks at.
struct BondedReach {
    BondedReach(const System& system, const Settings& settings,
                const std::vector<LinkedAtoms>& by_forces = {});

    bool empty() const { return offsets.values.empty() && between_molecules.empty(); }

    PackedRows<int> offsets;              // by template atom
    std::vector<int2> between_molecules;  // an atom of the system, and one that it needs
};

}  // namespace tessera::domain
