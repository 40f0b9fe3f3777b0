#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/energy_terms.h"

namespace tessera {

/// A listed interaction.
enum class TermKind {
#define TERM_KIND(kind, atoms, parameters, energy) kind,
#include "kernels/formulas/term_kinds.h"
#undef TERM_KIND
};

struct TermShape {
    int atoms;
    int parameters;
    EnergyTerm energy;  // a pair adds to Coulomb-14 as well
};

inline constexpr TermShape term_shapes[] = {
#define TERM_KIND(kind, atoms, parameters, energy) {atoms, parameters, energy},
#include "kernels/formulas/term_kinds.h"
#undef TERM_KIND
};

inline constexpr int term_kind_count = std::size(term_shapes);
inline constexpr int max_term_atoms = 5;
inline constexpr int max_term_parameters = 6;

constexpr TermShape shape_of(TermKind kind) {
    return term_shapes[static_cast<int>(kind)];
}

constexpr bool is_tabulated(TermKind kind) {
    return kind == TermKind::tabulated_bond || kind == TermKind::tabulated_potential ||
           kind == TermKind::tabulated_angle || kind == TermKind::tabulated_dihedral;
}

/// The second parameter of a distance restraint: how its pairs share the force.
inline constexpr double equal_weighting = 1, conservative_weighting = 2;

using TermParameters = std::array<double, max_term_parameters>;

struct Term {
    TermKind kind{};
    std::array<int, max_term_atoms> atoms{};
    TermParameters parameters{};

    /// Only with free energy, and only if the term depends on lambda. A 1-4 pair with a perturbed
    /// atom does so through its soft core, even with equal parameters.
    std::optional<TermParameters> in_state_b;

    /// If so, it is among the perturbed terms, and not among the prepared ones.
    bool is_left_to_free_energy() const { return in_state_b || kind == TermKind::nonbonded_pair; }
};

struct Constraint {
    std::array<int, 2> atoms{};
    double length = 0;
    std::optional<double> length_in_state_b;  // only with free energy, and if it differs

    double length_change() const { return length_in_state_b.value_or(length) - length; }
};

/// A rigid water: an oxygen and the two atoms after it.
struct Settle {
    int oxygen = 0;
    double oh_length = 0;
    double hh_length = 0;
};

/// How a virtual site follows from its parents. The comments give the parameters.
enum class SiteKind {
    weighted,                    // one weight for each parent, summing to 1: sites 1, 2, 3 and n
    two_fixed_distance,          // d
    three_fixed_distance,        // a, d
    three_fixed_angle,           // d cos(theta), d sin(theta)
    three_out_of_plane,          // a, b, c
    four_fixed_distance_normal,  // a, b, d
};

struct VirtualSite {
    SiteKind kind{};
    int site = 0;
    std::vector<int> parents;
    std::vector<double> parameters;
};

}  // namespace tessera
