#include "domain/bonded_reach.h"

#include <set>

#include "model/update_groups.h"

namespace tessera::domain {
namespace {

using Partners = std::vector<std::set<int>>;

template <class Link>
void link_all(const LinkedAtoms& linked, Link link) {
    for (const int first : linked.atoms) {
        for (const int second : linked.atoms) {
            if (first != second) link(first, second);
        }
    }
}

void link_constrained(Partners& partners, const std::vector<Constraint>& constraints, int depth) {
    std::vector<std::vector<int>> neighbours(partners.size());
    for (const Constraint& constraint : constraints) {
        neighbours[constraint.atoms[0]].push_back(constraint.atoms[1]);
        neighbours[constraint.atoms[1]].push_back(constraint.atoms[0]);
    }
    for (int atom = 0; atom < size_of(partners); ++atom) {
        std::set<int> reached = {atom};
        std::vector<int> frontier = {atom};
        for (int hops = 0; hops < depth && !frontier.empty(); ++hops) {
            std::vector<int> next;
            for (const int from : frontier) {
                for (const int to : neighbours[from]) {
                    if (reached.insert(to).second) next.push_back(to);
                }
            }
            frontier = next;
        }
        partners[atom].merge(reached);
    }
}

}  // namespace

BondedReach::BondedReach(const System& system, const Settings& settings,
                         const std::vector<LinkedAtoms>& by_forces) {
    std::vector<Partners> by_type;
    for (const MoleculeType& molecule : system.molecule_types)
        by_type.emplace_back(molecule.atoms.size());
    for (const LinkedAtoms& linked : by_forces) {
        link_all(linked, [&](int atom, int other) {
            if (linked.molecule_type) {
                by_type[*linked.molecule_type][atom].insert(other);
            } else {
                between_molecules.push_back({atom, other});
            }
        });
    }
    for (int type = 0; type < size_of(by_type); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        const UpdateGroups groups = divide_into_update_groups(molecule);
        Partners& partners = by_type[type];
        for (const VirtualSite& site : molecule.sites)
            partners[site.site].insert(site.parents.begin(), site.parents.end());
        link_constrained(partners, groups.coupled, settings.constraints.lincs_order + 2);
        for (int atom = 0; atom < size_of(partners); ++atom) {
            for (const int other : partners[atom]) {
                if (groups.group_of_atom[other] != groups.group_of_atom[atom])
                    offsets.values.push_back(other - atom);
            }
            offsets.end_row();
        }
    }
}

}  // namespace tessera::domain
