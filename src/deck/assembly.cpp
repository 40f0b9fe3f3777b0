#include <algorithm>
#include <cmath>
#include <map>

#include "deck/limits.h"
#include "deck/topology.h"
#include "model/distinct_types.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// Restraints of zero strength stay: their atoms count for refcoord-scaling = com.
bool vanishes(TermKind kind, const Parameters& p) {
    switch (kind) {
        case TermKind::proper_dihedral:
        case TermKind::periodic_improper:
        case TermKind::angle_restraint:
        case TermKind::angle_restraint_z:
            return p[1] == 0;
        case TermKind::harmonic_angle:
        case TermKind::g96_angle:
        case TermKind::urey_bradley:
        case TermKind::improper_dihedral:
        case TermKind::ryckaert_bellemans:
        case TermKind::dihedral_restraint:
            return p == Parameters{};
        default:
            return false;
    }
}

bool has_no_effect(const Term& term) {
    return vanishes(term.kind, term.parameters) &&
           vanishes(term.kind, term.in_state_b.value_or(term.parameters));
}

double lightest_mass(const std::vector<Molecule>& molecules) {
    double lightest = std::numeric_limits<double>::max();
    for (const Molecule& molecule : molecules) {
        for (const Atom& atom : molecule.type.atoms) {
            if (atom.mass > 0) lightest = std::min(lightest, atom.mass);
        }
    }
    return lightest;
}

/// Renumbers atom types or CMAP grids in the order of their first use.
struct Renumbering {
    std::vector<int> old_numbers;
    std::map<int, int> new_numbers;

    int operator()(int old_number) {
        const auto [found, is_new] = new_numbers.emplace(old_number, size_of(old_numbers));
        if (is_new) old_numbers.push_back(old_number);
        return found->second;
    }
};

void keep_used_cmaps(const ForceField& force_field, System& system) {
    Renumbering maps;
    const auto renumber = [&](std::vector<Term>& terms) {
        for (Term& term : terms) {
            if (term.kind != TermKind::cmap) continue;
            term.parameters[0] = maps(static_cast<int>(term.parameters[0]));
        }
    };
    for (MoleculeType& type : system.molecule_types) renumber(type.terms);
    renumber(system.intermolecular_terms);
    for (const int map : maps.old_numbers) system.cmaps.push_back(force_field.cmaps().grids()[map]);
}

template <class NewNumber>
void renumber_types(System& system, NewNumber new_number) {
    for (MoleculeType& type : system.molecule_types) {
        for (Atom& atom : type.atoms) {
            atom.type = new_number(atom.type);
            if (atom.in_state_b) atom.in_state_b->type = new_number(atom.in_state_b->type);
        }
    }
    for (int& type : system.wall_types) type = new_number(type);
}

/// Drops unused atom types, and merges those that differ only in their bonded terms.
void keep_used_types(const ForceField& force_field, Place place, System& system,
                     Problems& problems) {
    Renumbering used;
    renumber_types(system, [&](int type) { return used(type); });
    if (size_of(used.old_numbers) > limits::atom_types_in_use) {
        return problems.error(place, "the system passes the limit of {} atom types in use",
                              limits::atom_types_in_use);
    }
    LennardJonesTable table = force_field.lennard_jones(used.old_numbers);
    const auto bad = std::ranges::find_if(table.pairs, [](const LennardJones& pair) {
        return !std::isfinite(pair.c6) || !std::isfinite(pair.c12);
    });
    if (bad != table.pairs.end()) {
        const auto at = bad - table.pairs.begin();
        return problems.error(
            place,
            "the Lennard-Jones parameters of atom types {} and {} do not combine to finite numbers",
            force_field.type(used.old_numbers[at / table.types]).name,
            force_field.type(used.old_numbers[at % table.types]).name);
    }
    const DistinctTypes distinct(table);
    renumber_types(system, [&](int type) { return distinct.of_type[type]; });
    // The table is large, and entries move only to its front, so it shrinks in place.
    std::size_t kept = 0;
    for (const int first : distinct.examples) {
        for (const int second : distinct.examples) table.pairs[kept++] = table(first, second);
    }
    table.pairs.resize(kept);
    table.pairs.shrink_to_fit();
    table.types = size_of(distinct.examples);
    system.lennard_jones = std::move(table);
}

}  // namespace

void assemble(std::vector<Molecule> molecules, const ForceField& force_field,
              double mass_repartition_factor, System& system, Problems& problems) {
    const double lightest = mass_repartition_factor * lightest_mass(molecules);
    system.molecule_types.clear();
    for (Molecule& molecule : molecules) {
        generate_exclusions(molecule, problems);
        resolve_sites(molecule, force_field, problems);
        drop_repeated_constraints(molecule, problems);
        check_molecule(molecule, problems);
        if (mass_repartition_factor != 1) repartition_masses(molecule, lightest, problems);
        std::erase_if(molecule.type.terms, has_no_effect);
        system.molecule_types.push_back(std::move(molecule.type));
    }
    std::erase_if(system.intermolecular_terms, has_no_effect);
    keep_used_cmaps(force_field, system);
    keep_used_types(force_field, {molecules.front().place.file}, system, problems);
}

}  // namespace tessera::deck
