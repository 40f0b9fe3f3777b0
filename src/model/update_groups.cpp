#include "model/update_groups.h"

#include <algorithm>
#include <optional>

#include "support/arithmetic.h"

namespace tessera {
namespace {

struct Partner {
    int atom;
    double length, change;
};

using Partners = std::vector<std::vector<Partner>>;

void connect(Partners& partners, const Constraint& constraint) {
    const auto [first, second] = constraint.atoms;
    partners[first].push_back({second, constraint.length, constraint.length_change()});
    partners[second].push_back({first, constraint.length, constraint.length_change()});
}

/// SETTLE needs equal hydrogens, and a water that no other constraint pulls on.
bool suits_settle(const MoleculeType& molecule, const Partners& partners, int oxygen) {
    return molecule.atoms[oxygen + 1].mass == molecule.atoms[oxygen + 2].mass &&
           partners[oxygen].empty() && partners[oxygen + 1].empty() && partners[oxygen + 2].empty();
}

std::optional<UpdateGroup> star_around(int centre, const MoleculeType& molecule,
                                       const Partners& partners) {
    const std::vector<Partner>& satellites = partners[centre];
    if (satellites.empty() || size_of(satellites) >= max_group_atoms) return {};
    const auto is_leaf = [&](const Partner& other) { return partners[other.atom].size() == 1; };
    if (!std::ranges::all_of(satellites, is_leaf)) return {};
    if (satellites.size() == 1) {
        // Either end of a single constraint could lead: the heavier does, or else the first.
        const int other = satellites[0].atom;
        const double excess = molecule.atoms[centre].mass - molecule.atoms[other].mass;
        if (excess < 0 || (excess == 0 && other < centre)) return {};
    }
    UpdateGroup star{GroupKind::star, 1, {centre}};
    for (const Partner& satellite : satellites) {
        star.lengths[star.size - 1] = satellite.length;
        star.length_changes[star.size - 1] = satellite.change;
        star.atoms[star.size++] = satellite.atom;
    }
    return star;
}

}  // namespace

UpdateGroups divide_into_update_groups(const MoleculeType& molecule) {
    const int atoms = size_of(molecule.atoms);
    std::vector<Constraint> constraints = molecule.constraints;
    Partners partners(atoms);
    for (const Constraint& constraint : constraints) connect(partners, constraint);

    UpdateGroups result;
    for (const auto& [oxygen, oh, hh] : molecule.settles) {
        if (suits_settle(molecule, partners, oxygen)) {
            result.groups.push_back(
                {GroupKind::water, 3, {oxygen, oxygen + 1, oxygen + 2}, {oh, oh, hh}});
            continue;
        }
        for (const Constraint& side :
             {Constraint{{oxygen, oxygen + 1}, oh}, Constraint{{oxygen, oxygen + 2}, oh},
              Constraint{{oxygen + 1, oxygen + 2}, hh}}) {
            constraints.push_back(side);
            connect(partners, side);
        }
    }
    for (int atom = 0; atom < atoms; ++atom) {
        if (const auto star = star_around(atom, molecule, partners)) result.groups.push_back(*star);
    }

    std::vector<bool> grouped(atoms);
    for (const UpdateGroup& group : result.groups) {
        for (int member = 0; member < group.size; ++member) grouped[group.atoms[member]] = true;
    }
    for (const Constraint& constraint : constraints) {
        if (!grouped[constraint.atoms[0]]) result.coupled.push_back(constraint);
    }
    for (int atom = 0; atom < atoms; ++atom) {
        if (!grouped[atom]) result.groups.push_back({GroupKind::lone, 1, {atom}});
    }

    std::ranges::sort(result.groups, {}, [](const UpdateGroup& group) { return group.atoms[0]; });
    result.group_of_atom.resize(atoms);
    for (int index = 0; index < size_of(result.groups); ++index) {
        const UpdateGroup& group = result.groups[index];
        for (int member = 0; member < group.size; ++member) {
            result.group_of_atom[group.atoms[member]] = index;
        }
    }
    return result;
}

std::vector<UpdateGroups> update_groups_of(const System& system) {
    std::vector<UpdateGroups> result;
    for (const MoleculeType& type : system.molecule_types) {
        result.push_back(divide_into_update_groups(type));
    }
    return result;
}

}  // namespace tessera
