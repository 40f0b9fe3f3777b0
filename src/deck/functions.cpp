#include "deck/functions.h"

#include "deck/text.h"

namespace tessera::deck {
namespace {

using Role = Function::Role;
using Text = std::string_view;
using enum Function::Trait;
using enum TermKind;
using enum SiteKind;

Function term(Text directive, int number, Text name, TermKind kind, int parameters, int state_b,
              int traits = 0) {
    return {directive,  number,  name,   Role::term, shape_of(kind).atoms,
            parameters, state_b, traits, kind};
}

Function site(Text directive, int number, Text name, SiteKind kind, int parents, int parameters,
              int traits = 0) {
    return {directive, number, name, Role::site, parents + 1, parameters, 0, traits, {}, kind};
}

Function refused(Text directive, int number, Text name, int atoms) {
    return {directive, number, name, Role::refused, atoms};
}

constexpr int chemical_bond = connects | has_length;
constexpr int bond_angle = has_angle | bends;

constexpr Directive directive_table[] = {
    {"defaults", Section::defaults,
     "Lennard-Jones with combination rules 1 to 3 and repulsion power 12; no Buckingham"},
    {"atomtypes", Section::atom_types,
     "shells, and dummies that are not virtual sites, are refused"},
    {"nonbond_params", Section::nonbonded_pairs},
    {"pairtypes", Section::pair_types},
    {"bondtypes", Section::bonded_types, "bonds"},
    {"constrainttypes", Section::bonded_types, "constraints"},
    {"angletypes", Section::bonded_types, "angles"},
    {"dihedraltypes", Section::bonded_types, "dihedrals"},
    {"cmaptypes", Section::cmap_types},
    {"moleculetype", Section::molecule_type},
    {"atoms", Section::atoms},
    {"bonds", Section::interactions},
    {"pairs", Section::interactions},
    {"pairs_nb", Section::interactions},
    {"angles", Section::interactions},
    {"dihedrals", Section::interactions},
    {"cmap", Section::interactions},
    {"constraints", Section::interactions},
    {"settles", Section::interactions},
    {"position_restraints", Section::interactions},
    {"dihedral_restraints", Section::interactions},
    {"distance_restraints", Section::interactions, "ignored while `disre` is off"},
    {"angle_restraints", Section::interactions},
    {"angle_restraints_z", Section::interactions},
    {"virtual_sites1", Section::interactions},
    {"virtual_sites2", Section::interactions},
    {"virtual_sites3", Section::interactions},
    {"virtual_sites4", Section::interactions},
    {"virtual_sitesn", Section::weighted_sites, "centre of geometry, of mass or of weights"},
    {"exclusions", Section::exclusions},
    {"system", Section::system},
    {"molecules", Section::molecules},
    {"intermolecular_interactions", Section::intermolecular, "potentials that exclude nothing"},
    {"orientation_restraints", Section::skipped, "`orire` must be off"},
    {"implicit_genborn_params", Section::skipped, "obsolete"},
    {"implicit_surface_params", Section::skipped, "obsolete"},
    {"polarization", Section::refused},
    {"water_polarization", Section::refused},
    {"thole_polarization", Section::refused},
};

}  // namespace

std::span<const Function> functions() {
    static const Function table[] = {
        term("bonds", 1, "harmonic", harmonic_bond, 2, 2, chemical_bond),
        term("bonds", 2, "GROMOS-96", g96_bond, 2, 2, chemical_bond),
        term("bonds", 3, "Morse", morse_bond, 3, 3, chemical_bond),
        term("bonds", 4, "cubic", cubic_bond, 3, 0, chemical_bond),
        term("bonds", 5, "connection", connection, 0, 0, connects),
        term("bonds", 6, "harmonic potential", harmonic_potential, 2, 2),
        term("bonds", 7, "FENE", fene_bond, 2, 0, connects),
        term("bonds", 8, "tabulated", tabulated_bond, 2, 2, connects),
        term("bonds", 9, "tabulated, without exclusions", tabulated_potential, 2, 2),
        term("bonds", 10, "restraint potential", restraint_bond, 4, 4),
        term("pairs", 1, "1-4 pair", pair, 2, 2),
        term("pairs", 2, "pair with its own charges", pair, 5, 0),
        term("pairs_nb", 1, "pair without a cut-off", nonbonded_pair, 4, 0),
        term("angles", 1, "harmonic", harmonic_angle, 2, 2, bond_angle),
        term("angles", 2, "GROMOS-96", g96_angle, 2, 2, bond_angle),
        term("angles", 3, "bond-bond cross term", bond_cross, 3, 0),
        term("angles", 4, "bond-angle cross term", bond_angle_cross, 4, 0),
        term("angles", 5, "Urey-Bradley", urey_bradley, 4, 4, bond_angle),
        term("angles", 6, "quartic", quartic_angle, 6, 0, bond_angle),
        term("angles", 8, "tabulated", tabulated_angle, 2, 2),
        term("angles", 9, "linear", linear_angle, 2, 2, bends),
        term("angles", 10, "restricted bending", restricted_angle, 2, 2, bond_angle | one_state),
        term("dihedrals", 1, "proper", proper_dihedral, 3, 3, has_angle),
        term("dihedrals", 2, "improper", improper_dihedral, 2, 2, has_angle),
        term("dihedrals", 3, "Ryckaert-Bellemans", ryckaert_bellemans, 6, 6),
        term("dihedrals", 4, "periodic improper", periodic_improper, 3, 3, has_angle),
        term("dihedrals", 5, "Fourier", fourier_dihedral, 4, 4),
        term("dihedrals", 8, "tabulated", tabulated_dihedral, 2, 2),
        term("dihedrals", 9, "proper, multiple", proper_dihedral, 3, 3, has_angle | repeats),
        term("dihedrals", 10, "restricted", restricted_dihedral, 2, 2, has_angle | one_state),
        term("dihedrals", 11, "combined bending-torsion", bending_torsion, 6, 6, one_state),
        term("cmap", 1, "correction map", cmap, 0, 0),
        {"constraints", 1, "fixed length", Role::constraint, 2, 1, 1, connects},
        {"constraints", 2, "fixed length, without exclusions", Role::constraint, 2, 1, 1},
        {"settles", 1, "rigid water", Role::settle, 1, 2},
        term("position_restraints", 1, "harmonic", position_restraint, 3, 3),
        term("position_restraints", 2, "flat-bottomed", flat_bottomed_restraint, 3, 0),
        term("dihedral_restraints", 1, "flat-bottomed", dihedral_restraint, 3, 3, has_angle),
        term("distance_restraints", 1, "flat-bottomed", distance_restraint, 6, 0),
        term("angle_restraints", 1, "between two pairs", angle_restraint, 3, 3, has_angle),
        term("angle_restraints_z", 1, "from the z axis", angle_restraint_z, 3, 3, has_angle),
        site("virtual_sites1", 1, "on an atom", weighted, 1, 0),
        site("virtual_sites2", 1, "2", weighted, 2, 1),
        site("virtual_sites2", 2, "2fd", two_fixed_distance, 2, 1),
        site("virtual_sites3", 1, "3", weighted, 3, 2, derivable),
        site("virtual_sites3", 2, "3fd", three_fixed_distance, 3, 2, derivable),
        site("virtual_sites3", 3, "3fad", three_fixed_angle, 3, 2, derivable | mirrorable),
        site("virtual_sites3", 4, "3out", three_out_of_plane, 3, 3, derivable | mirrorable),
        refused("virtual_sites4", 1, "4fd, which 4fdn has replaced", 5),
        site("virtual_sites4", 2, "4fdn", four_fixed_distance_normal, 4, 3, derivable),
    };
    return table;
}

const Function* find_function(std::string_view directive, int number) {
    for (const Function& function : functions()) {
        if (function.number == number && function.directive == directive) return &function;
    }
    return nullptr;
}

bool has_trait(TermKind kind, Function::Trait trait) {
    for (const Function& function : functions()) {
        if (function.role == Role::term && function.term == kind) return function.is(trait);
    }
    return false;
}

std::span<const Directive> directives() {
    return directive_table;
}

const Directive* find_directive(std::string_view name) {
    constexpr std::string_view old_site_name = "dummies";
    std::string key = folded(name);
    if (key.starts_with(old_site_name)) key.replace(0, old_site_name.size(), "virtualsites");
    for (const Directive& directive : directive_table) {
        if (folded(directive.name) == key) return &directive;
    }
    return nullptr;
}

}  // namespace tessera::deck
