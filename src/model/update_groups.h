#pragma once

#include <array>
#include <vector>

#include "model/system.h"

namespace tessera {

inline constexpr int max_group_atoms = 4;

enum class GroupKind {
    lone,   // an atom that is free, or held only by coupled constraints; or a virtual site
    water,  // rigid, for SETTLE: the oxygen and two hydrogens
    star,   // a centre and one to three satellites, each constrained to it and to nothing else
};

/// Atoms that are integrated and constrained together, and so stay on one rank.
struct UpdateGroup {
    GroupKind kind = GroupKind::lone;
    int size = 1;
    std::array<int, max_group_atoms> atoms{};  // the first is the leader

    /// From the leader to each of the others. For a water, the third is between the hydrogens.
    std::array<double, max_group_atoms - 1> lengths{};
    std::array<double, max_group_atoms - 1> length_changes{};  // from state A to state B
};

/// How a molecule moves. Atom indices count from the molecule's first atom.
struct UpdateGroups {
    std::vector<UpdateGroup> groups;  // in the order of their leaders; every atom is in one
    std::vector<int> group_of_atom;
    std::vector<Constraint> coupled;  // left for LINCS; each of their atoms is a lone group
};

UpdateGroups divide_into_update_groups(const MoleculeType& molecule);

/// One for each of the system's molecule types.
std::vector<UpdateGroups> update_groups_of(const System& system);

}  // namespace tessera
