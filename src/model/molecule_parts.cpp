#include "model/molecule_parts.h"

#include <algorithm>
#include <queue>

#include "support/arithmetic.h"

namespace tessera {
namespace {

using Neighbours = std::vector<std::vector<int>>;

Neighbours neighbours_by(const std::vector<Link>& links, int atoms) {
    Neighbours neighbours(atoms);
    for (const auto& [first, second] : links) {
        neighbours[first].push_back(second);
        neighbours[second].push_back(first);
    }
    return neighbours;
}

/// Grows a part through a chain of bonds to its end, and only then across a tie to another chain;
/// across a restraint only if no tie is left.
class PartFinder {
public:
    PartFinder(int atoms, const std::vector<Link>& bonds, const std::vector<Link>& ties,
               const std::vector<Link>& restraints)
        : bonds_(neighbours_by(bonds, atoms)),
          bridges_{neighbours_by(ties, atoms), neighbours_by(restraints, atoms)},
          places_(atoms) {}

    void grow_from(int root) {
        if (is_placed(root)) return;
        parts_.emplace_back();
        follow_bonds(root, root);
        while (!waiting_[0].empty() || !waiting_[1].empty()) {
            std::queue<Link>& queue = waiting_[waiting_[0].empty() ? 1 : 0];
            const Link bridge = queue.front();
            queue.pop();
            if (!is_placed(bridge[1])) follow_bonds(bridge[0], bridge[1]);
        }
        std::ranges::sort(parts_.back().atoms);
    }

    void close_rings(const std::vector<Link>& links, bool within_chains) {
        for (const Link& link : links) {
            const Place &first = places_[link[0]], &second = places_[link[1]];
            const bool is_in_tree = first.parent == link[1] || second.parent == link[0];
            if (!is_in_tree && (within_chains || first.chain != second.chain))
                parts_[first.part].closures.push_back(link);
        }
    }

    std::vector<Part> take_parts() { return std::move(parts_); }

private:
    struct Place {
        int part = -1;
        int chain = 0;  // its first atom
        int parent = 0;
    };

    bool is_placed(int atom) const { return places_[atom].part >= 0; }

    void place(int parent, int atom, int chain) {
        places_[atom] = {size_of(parts_) - 1, chain, parent};
        parts_.back().atoms.push_back(atom);
        if (parent != atom) parts_.back().tree.push_back({parent, atom});
        for (const int kind : {0, 1}) {
            for (const int next : bridges_[kind][atom]) waiting_[kind].push({atom, next});
        }
    }

    void follow_bonds(int parent, int start) {
        place(parent, start, start);
        for (std::vector<int> open = {start}; !open.empty();) {
            const int atom = open.back();
            open.pop_back();
            for (const int next : bonds_[atom]) {
                if (is_placed(next)) continue;
                place(atom, next, start);
                open.push_back(next);
            }
        }
    }

    Neighbours bonds_;
    std::array<Neighbours, 2> bridges_;  // ties, then restraints
    std::array<std::queue<Link>, 2> waiting_;
    std::vector<Place> places_;
    std::vector<Part> parts_;
};

}  // namespace

void Connections::add_term(const Term& term, int first) {
    const int atoms = shape_of(term.kind).atoms;
    const bool is_loose =
        term.kind == TermKind::pair || term.kind == TermKind::nonbonded_pair ||
        term.kind == TermKind::restraint_bond || term.kind == TermKind::dihedral_restraint ||
        term.kind == TermKind::distance_restraint || term.kind == TermKind::angle_restraint ||
        term.kind == TermKind::angle_restraint_z;
    const bool is_bond = atoms == 2 && term.kind != TermKind::harmonic_potential &&
                         term.kind != TermKind::tabulated_potential;
    std::vector<Link>& links = is_loose ? restraints_ : is_bond ? bonds_ : ties_;
    for (int atom = 1; atom < atoms; ++atom) {
        links.push_back({first + term.atoms[atom - 1], first + term.atoms[atom]});
    }
}

void Connections::add_molecule(const MoleculeType& type, int first) {
    for (int atom = 0; atom < size_of(type.atoms); ++atom) atoms_.push_back(first + atom);
    for (const Term& term : type.terms) add_term(term, first);
    for (const Constraint& constraint : type.constraints) {
        bonds_.push_back({first + constraint.atoms[0], first + constraint.atoms[1]});
    }
    for (const Settle& settle : type.settles) {
        const int oxygen = first + settle.oxygen;
        bonds_.push_back({oxygen, oxygen + 1});
        bonds_.push_back({oxygen, oxygen + 2});
    }
    for (const VirtualSite& site : type.sites) {
        for (const int parent : site.parents) {
            (parent == site.parents.front() ? bonds_ : ties_)
                .push_back({first + parent, first + site.site});
        }
    }
}

std::vector<Part> Connections::parts(bool periodic_molecules) const {
    if (atoms_.empty()) return {};
    PartFinder finder(std::ranges::max(atoms_) + 1, bonds_, ties_, restraints_);
    for (const int atom : atoms_) finder.grow_from(atom);
    finder.close_rings(bonds_, true);
    finder.close_rings(ties_, false);
    if (periodic_molecules) finder.close_rings(restraints_, false);
    return finder.take_parts();
}

}  // namespace tessera
