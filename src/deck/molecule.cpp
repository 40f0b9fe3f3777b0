#include "deck/molecule.h"

#include <algorithm>
#include <map>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

using Neighbours = std::vector<std::vector<int>>;

void sort_without_repeats(std::vector<int>& atoms) {
    std::ranges::sort(atoms);
    atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
}

Neighbours neighbours_in(const std::vector<AtomPair>& pairs, std::size_t atom_count) {
    Neighbours neighbours(atom_count);
    for (const auto [first, second] : pairs) {
        if (first == second) continue;
        neighbours[first].push_back(second);
        neighbours[second].push_back(first);
    }
    std::ranges::for_each(neighbours, sort_without_repeats);
    return neighbours;
}

/// The atoms within `bonds` bonds of `start`. `reached_from` marks visits, and is never cleared.
std::vector<int> atoms_within(int bonds, int start, const Neighbours& neighbours,
                              std::vector<int>& reached_from) {
    std::vector<int> found{start};
    reached_from[start] = start;
    std::size_t next = 0;
    for (int depth = 0; depth < bonds && next < found.size(); ++depth) {
        for (const std::size_t end = found.size(); next < end; ++next) {
            for (const int atom : neighbours[found[next]]) {
                if (std::exchange(reached_from[atom], start) != start) found.push_back(atom);
            }
        }
    }
    found.erase(found.begin());
    return found;
}

std::string describe_atom(const Molecule& molecule, int atom) {
    return format("atom {} ({}) of {}", atom + 1, molecule.type.atoms[atom].name,
                  molecule.type.name);
}

void check_constraints(const Molecule& molecule, const std::vector<bool>& is_site,
                       Problems& problems) {
    const MoleculeType& type = molecule.type;
    const auto reject = [&](int atom, const char* why) {
        problems.error(molecule.atom_places[atom], "{} {}", describe_atom(molecule, atom), why);
    };
    std::vector<bool> is_constrained(type.atoms.size());
    for (const Constraint& constraint : type.constraints) {
        for (const int atom : constraint.atoms) is_constrained[atom] = true;
    }
    for (const Settle& settle : type.settles) {
        for (int atom = settle.oxygen; atom < settle.oxygen + 3; ++atom) {
            if (is_constrained[atom]) reject(atom, "is in [ settles ] and in another constraint");
            is_constrained[atom] = true;
        }
        if (type.atoms[settle.oxygen + 1].mass != type.atoms[settle.oxygen + 2].mass) {
            reject(settle.oxygen + 2, "must weigh as much as the other hydrogen in [ settles ]");
        }
    }
    for (int atom = 0; atom < size_of(type.atoms); ++atom) {
        if (is_constrained[atom] && is_site[atom])
            reject(atom, "is a virtual site in a constraint");
    }
}

}  // namespace

void generate_exclusions(Molecule& molecule, Problems& problems) {
    const std::size_t count = molecule.type.atoms.size();
    const Neighbours bonded = neighbours_in(molecule.bonds, count);
    molecule.type.exclusions = neighbours_in(molecule.excluded_pairs, count);
    std::vector<int> reached_from(count, -1);
    for (int atom = 0; atom < size_of(bonded); ++atom) {
        std::vector<int>& excluded = molecule.type.exclusions[atom];
        const auto near = atoms_within(molecule.exclusion_depth, atom, bonded, reached_from);
        excluded.insert(excluded.end(), near.begin(), near.end());
        sort_without_repeats(excluded);
        if (size_of(excluded) > limits::exclusions_per_atom) {
            return problems.error(molecule.atom_places[atom],
                                  "{} passes the limit of {} exclusions",
                                  describe_atom(molecule, atom), limits::exclusions_per_atom);
        }
    }
}

void repartition_masses(Molecule& molecule, double lightest, Problems& problems) {
    std::vector<Atom>& atoms = molecule.type.atoms;
    Neighbours bonded = neighbours_in(molecule.bonds, atoms.size());
    std::vector<int> light;
    for (int atom = 0; atom < size_of(atoms); ++atom) {
        if (atoms[atom].state_b().mass != atoms[atom].mass) {
            return problems.error(molecule.atom_places[atom],
                                  "mass-repartition-factor: {} has another mass in state B",
                                  describe_atom(molecule, atom));
        }
        if (atoms[atom].mass > 0 && atoms[atom].mass < lightest) light.push_back(atom);
    }
    for (const Settle& settle : molecule.type.settles) {
        for (const int hydrogen : {1, 2}) bonded[settle.oxygen + hydrogen] = {settle.oxygen};
    }
    for (const int atom : light) {
        const Place place = molecule.atom_places[atom];
        const std::string name = describe_atom(molecule, atom);
        std::erase_if(bonded[atom], [&](int other) { return atoms[other].mass == 0; });
        const double gain = lightest - atoms[atom].mass;
        if (bonded[atom].empty()) {
            problems.warning(place, "mass-repartition-factor: {} has no bond, so it stays light",
                             name);
        } else if (bonded[atom].size() > 1) {
            problems.error(place, "mass-repartition-factor: the light {} has several bonds", name);
        } else if (Atom& donor = atoms[bonded[atom][0]]; donor.mass - gain < lightest) {
            problems.error(place, "mass-repartition-factor: {} would leave {} lighter than {:g}",
                           name, donor.name, lightest);
        } else {
            donor.mass -= gain;
            atoms[atom].mass = lightest;
        }
    }
    for (Atom& atom : atoms) {
        if (atom.in_state_b) atom.in_state_b->mass = atom.mass;
    }
}

void drop_repeated_constraints(Molecule& molecule, Problems& problems) {
    std::map<std::pair<int, int>, std::pair<double, std::optional<double>>> lengths;
    std::erase_if(molecule.type.constraints, [&](const Constraint& constraint) {
        const auto [first, second] = constraint.atoms;
        const std::pair in_both_states(constraint.length, constraint.length_in_state_b);
        const auto [earlier, is_new] = lengths.emplace(std::minmax(first, second), in_both_states);
        if (is_new) return false;
        const Place place = molecule.atom_places[first];
        const std::string pair = format("{} is constrained twice to atom {}",
                                        describe_atom(molecule, first), second + 1);
        if (earlier->second == in_both_states) {
            problems.note(place, "{}; it counts once", pair);
        } else {
            problems.error(place, "{}, at different lengths", pair);
        }
        return true;
    });
}

void warn_of_repetition(Place place, Problems& problems) {
    problems.warning(place,
                     "this line repeats an earlier one of its dihedral type; both count, as in "
                     "GROMACS since 2025.2, which before that dropped the copy");
}

void check_molecule(const Molecule& molecule, Problems& problems) {
    const std::vector<Atom>& atoms = molecule.type.atoms;
    std::vector<bool> is_site(atoms.size());
    for (const SiteRecord& record : molecule.sites) is_site[record.site.site] = true;
    for (int atom = 0; atom < size_of(atoms); ++atom) {
        const double mass = atoms[atom].mass;
        const Place place = molecule.atom_places[atom];
        const bool is_dummy = !is_site[atom] && molecule.dummies.contains(atom);
        if (is_dummy && mass == 0) {
            problems.error(place,
                           "Tessera does not support fixed dummy particles: {} has mass 0, but is "
                           "not a virtual site; construct it, or give it a mass and restrain it",
                           describe_atom(molecule, atom));
        } else if (is_site[atom] ? mass != 0 : mass <= 0) {
            problems.error(place, "{} has mass {}, but is {} virtual site",
                           describe_atom(molecule, atom), mass, is_site[atom] ? "a" : "not a");
        } else if (const double mass_b = atoms[atom].state_b().mass;
                   is_site[atom] ? mass_b != 0 : mass_b <= 0) {
            problems.error(place, "{} has mass {} in state B, but is {} virtual site",
                           describe_atom(molecule, atom), mass_b, is_site[atom] ? "a" : "not a");
        } else if (is_dummy) {
            problems.note(place, "{} has a virtual site's type, but a mass; it moves as an atom",
                          describe_atom(molecule, atom));
        }
    }
    for (const Place place : molecule.repetitions) warn_of_repetition(place, problems);
    check_constraints(molecule, is_site, problems);
}

}  // namespace tessera::deck
