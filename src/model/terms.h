#pragma once

#include <array>
#include <vector>

#include "model/energy_terms.h"

namespace tessera {

/// A listed interaction. The comments give its parameters; angles are in radians.
enum class TermKind {
    harmonic_bond,            // b0, k
    g96_bond,                 // b0, k
    morse_bond,               // b0, depth, beta
    cubic_bond,               // b0, c2, c3
    connection,               // none: it only makes exclusions
    harmonic_potential,       // b0, k
    fene_bond,                // longest length, k
    restraint_bond,           // low, up1, up2, k
    harmonic_angle,           // theta0, k
    g96_angle,                // theta0, k
    bond_cross,               // r1, r2, k
    bond_angle_cross,         // r1, r2, r3, k
    urey_bradley,             // theta0, k, r13, k13
    quartic_angle,            // theta0, c0 to c4
    linear_angle,             // a, k
    restricted_angle,         // theta0, k
    proper_dihedral,          // phi0, k, multiplicity
    improper_dihedral,        // xi0, k
    ryckaert_bellemans,       // c0 to c5
    periodic_improper,        // phi0, k, multiplicity
    fourier_dihedral,         // c0 to c5, in Ryckaert-Bellemans form
    restricted_dihedral,      // phi0, k
    bending_torsion,          // k, a0 to a4
    cmap,                     // index into System::cmaps
    pair,                     // c6, c12, product of the charges and fudgeQQ
    position_restraint,       // kx, ky, kz
    flat_bottomed_restraint,  // geometry as numbered in topologies, r, k
    dihedral_restraint,       // phi0, half-width, k
};

inline constexpr int term_kind_count = static_cast<int>(TermKind::dihedral_restraint) + 1;
inline constexpr int max_term_atoms = 5;
inline constexpr int max_term_parameters = 6;

struct TermShape {
    int atoms;
    int parameters;
    EnergyTerm energy;  // a pair adds to coulomb_14 as well
};

TermShape shape_of(TermKind kind);

struct Term {
    TermKind kind{};
    std::array<int, max_term_atoms> atoms{};
    std::array<double, max_term_parameters> parameters{};
};

struct Constraint {
    std::array<int, 2> atoms{};
    double length = 0;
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
