#include "output/whole_molecules.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera::output {
namespace {

using Link = std::array<int, 2>;

/// Restraints and pairs may span half the box, so they cannot be used to make molecules whole.
bool is_chemical_bond(TermKind kind) {
    return shape_of(kind).atoms == 2 && kind != TermKind::pair &&
           kind != TermKind::restraint_bond && kind != TermKind::harmonic_potential;
}

std::vector<Link> bonds_of(const MoleculeType& type) {
    std::vector<Link> bonds;
    for (const Term& term : type.terms) {
        if (is_chemical_bond(term.kind)) bonds.push_back({term.atoms[0], term.atoms[1]});
    }
    for (const Constraint& constraint : type.constraints) bonds.push_back(constraint.atoms);
    for (const Settle& settle : type.settles) {
        bonds.push_back({settle.oxygen, settle.oxygen + 1});
        bonds.push_back({settle.oxygen, settle.oxygen + 2});
    }
    for (const VirtualSite& site : type.sites) bonds.push_back({site.parents.front(), site.site});
    return bonds;
}

/// A fragment with no bond to earlier atoms is attached to the preceding atom.
std::vector<Link> spanning_tree(int atoms, const std::vector<Link>& bonds) {
    std::vector<std::vector<int>> neighbours(atoms);
    for (const auto& [first, second] : bonds) {
        neighbours[first].push_back(second);
        neighbours[second].push_back(first);
    }
    std::vector<Link> tree;
    std::vector<bool> reached(atoms);
    for (int root = 0; root < atoms; ++root) {
        if (reached[root]) continue;
        reached[root] = true;
        if (root > 0) tree.push_back({root - 1, root});
        for (std::vector<int> open = {root}; !open.empty();) {
            const int atom = open.back();
            open.pop_back();
            for (const int next : neighbours[atom]) {
                if (reached[next]) continue;
                reached[next] = true;
                tree.push_back({atom, next});
                open.push_back(next);
            }
        }
    }
    return tree;
}

/// The lattice vector that takes an atom next to another; exactly zero if it is there already.
Vec3 shift_towards(const Box& box, Vec3 atom, Vec3 other) {
    return box.nearest_image(atom - other) - (atom - other);
}

}  // namespace

WholeMolecules::WholeMolecules(const System& system, bool periodic_molecules) : system_(system) {
    for (const MoleculeType& type : system.molecule_types) {
        const std::vector<Link> bonds = bonds_of(type);
        shapes_.push_back({spanning_tree(size_of(type.atoms), bonds),
                           periodic_molecules ? bonds : std::vector<Link>{}});
    }
}

void WholeMolecules::apply(const Box& box, std::span<Vec3> positions) const {
    system_.for_each_molecule([&](const MoleculeType& type, int first) {
        const Shape& shape = shapes_[&type - system_.molecule_types.data()];
        const std::span<Vec3> atoms = positions.subspan(first, type.atoms.size());
        for (const auto& [from, to] : shape.tree) {
            atoms[to] += shift_towards(box, atoms[to], atoms[from]);
        }
        const auto is_broken = [&](const Link& bond) {
            return shift_towards(box, atoms[bond[0]], atoms[bond[1]]) != Vec3{};
        };
        if (std::ranges::any_of(shape.bonds, is_broken)) {
            for (Vec3& atom : atoms) atom = box.wrapped(atom);
            return;
        }
        Vec3 centre;
        for (const Vec3& atom : atoms) centre += atom;
        centre = centre / size_of(atoms);
        const Vec3 shift = box.wrapped(centre) - centre;
        for (Vec3& atom : atoms) atom += shift;
    });
}

}  // namespace tessera::output
