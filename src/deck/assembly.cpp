#include <algorithm>
#include <map>

#include "deck/limits.h"
#include "deck/topology.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// Restraints of zero strength stay: their atoms count for refcoord-scaling = com.
bool has_no_effect(const Term& term) {
    const Parameters& p = term.parameters;
    switch (term.kind) {
        case TermKind::proper_dihedral:
        case TermKind::periodic_improper:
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
    for (const int map : maps.old_numbers) system.cmaps.push_back(force_field.cmaps()[map]);
}

/// Drops unused atom types, and merges those that differ only in their bonded terms.
void keep_used_types(const ForceField& force_field, Place place, System& system,
                     Problems& problems) {
    Renumbering used;
    for (MoleculeType& type : system.molecule_types) {
        for (Atom& atom : type.atoms) atom.type = used(atom.type);
    }
    if (size_of(used.old_numbers) > limits::atom_types_in_use) {
        return problems.error(place, "the system passes the limit of {} atom types in use",
                              limits::atom_types_in_use);
    }
    std::map<std::vector<double>, int> rows;
    std::vector<int> row_of_type;
    std::vector<int> distinct;
    for (const int type : used.old_numbers) {
        std::vector<double> row;
        for (const int other : used.old_numbers) {
            const auto [c6, c12] = force_field.lennard_jones(type, other);
            if (!std::isfinite(c6) || !std::isfinite(c12)) {
                return problems.error(place,
                                      "the Lennard-Jones parameters of atom types {} and {} "
                                      "do not combine to finite numbers",
                                      force_field.type(type).name, force_field.type(other).name);
            }
            row.insert(row.end(), {c6, c12});
        }
        const auto [found, is_new] = rows.emplace(std::move(row), size_of(distinct));
        if (is_new) distinct.push_back(type);
        row_of_type.push_back(found->second);
    }
    for (MoleculeType& type : system.molecule_types) {
        for (Atom& atom : type.atoms) atom.type = row_of_type[atom.type];
    }
    system.lennard_jones.types = size_of(distinct);
    for (const int first : distinct) {
        for (const int second : distinct) {
            system.lennard_jones.pairs.push_back(force_field.lennard_jones(first, second));
        }
    }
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
