#pragma once

#include <span>
#include <string_view>

#include "model/terms.h"

namespace tessera::deck {

using Parameters = std::array<double, max_term_parameters>;

/// A line's parameters. Without any of its own, state B has those of state A.
struct BothStates {
    Parameters a{}, b{};
    bool operator==(const BothStates&) const = default;
};

/// A function type of a topology directive, such as 1 in [ bonds ].
struct Function {
    enum class Role { term, constraint, settle, site, refused };
    enum Trait {
        connects = 1,     // it counts for nrexcl
        has_length = 2,   // its first parameter is a bond length, which `constraints` may fix
        has_angle = 4,    // its first parameter is in degrees
        bends = 8,        // it is an angle potential
        repeats = 16,     // its type may have several lines, which are summed
        derivable = 32,   // a site whose parameters may follow from the molecule's geometry
        mirrorable = 64,  // a site that a negative function number reflects
        one_state = 128,  // it may have parameters for state B, but they must be state A's
    };

    std::string_view directive;
    int number = 0;
    std::string_view name;
    Role role = Role::refused;
    int atoms = 0;
    int parameters = 0;
    int state_b_parameters = 0;  // they may follow, and matter only to free energies
    int traits = 0;
    TermKind term{};
    SiteKind site{};

    bool is(Trait trait) const { return (traits & trait) != 0; }
    bool is_restraint() const { return directive.find("_restraints") != directive.npos; }
    bool may_repeat_atoms() const { return is_restraint() && atoms == 4; }

    /// Whether its third parameter is a multiplicity.
    bool is_periodic() const {
        return term == TermKind::proper_dihedral || term == TermKind::periodic_improper ||
               directive.starts_with("angle_restraints");
    }
};

std::span<const Function> functions();
const Function* find_function(std::string_view directive, int number);
bool has_trait(TermKind kind, Function::Trait trait);

/// What a directive holds.
enum class Section {
    defaults,
    atom_types,
    nonbonded_pairs,
    pair_types,
    bonded_types,
    cmap_types,
    molecule_type,
    atoms,
    interactions,
    weighted_sites,
    exclusions,
    refused,
    skipped,
    system,
    molecules,
    intermolecular,
};

struct Directive {
    std::string_view name;
    Section section{};
    std::string_view subject;  // the directive that a list of types serves, or else a remark

    bool is_force_field() const { return section < Section::molecule_type; }
};

std::span<const Directive> directives();
const Directive* find_directive(std::string_view name);

}  // namespace tessera::deck
