#pragma once

#include "kernels/formulas/angles.h"
#include "kernels/formulas/bonds.h"
#include "kernels/formulas/torsions.h"

/// The values of TermKind, in model/terms.h.
enum {
    TERM_HARMONIC_BOND,
    TERM_G96_BOND,
    TERM_MORSE_BOND,
    TERM_CUBIC_BOND,
    TERM_CONNECTION,
    TERM_HARMONIC_POTENTIAL,
    TERM_FENE_BOND,
    TERM_RESTRAINT_BOND,
    TERM_HARMONIC_ANGLE,
    TERM_G96_ANGLE,
    TERM_BOND_CROSS,
    TERM_BOND_ANGLE_CROSS,
    TERM_UREY_BRADLEY,
    TERM_QUARTIC_ANGLE,
    TERM_LINEAR_ANGLE,
    TERM_RESTRICTED_ANGLE,
    TERM_PROPER_DIHEDRAL,
    TERM_IMPROPER_DIHEDRAL,
    TERM_RYCKAERT_BELLEMANS,
    TERM_PERIODIC_IMPROPER,
    TERM_FOURIER_DIHEDRAL,
    TERM_RESTRICTED_DIHEDRAL,
    TERM_BENDING_TORSION,
    TERM_CMAP,
    TERM_PAIR,
    TERM_POSITION_RESTRAINT,
    TERM_FLAT_BOTTOMED_RESTRAINT,
    TERM_DIHEDRAL_RESTRAINT,
    TERM_KIND_COUNT,
};

#define ANY_TERM_KIND (-1)

/// Any term of two atoms or more, with its `count` coefficients `c`. `possible_kinds` has a bit for
/// each kind: where it is a constant, the other formulas are not compiled in.
INLINE real chain_term(int possible_kinds, int kind, const real* c, int count,
                       GLOBAL const real* cmap_patches, const real3* link, real3* gradient) {
    switch (possible_kinds & (1 << kind)) {
        case 1 << TERM_HARMONIC_BOND:
        case 1 << TERM_HARMONIC_POTENTIAL:
            return harmonic_bond(c[0], c[1], link[0], gradient);
        case 1 << TERM_G96_BOND:
            return g96_bond(c[0], c[1], link[0], gradient);
        case 1 << TERM_MORSE_BOND:
            return morse_bond(c[0], c[1], c[2], link[0], gradient);
        case 1 << TERM_CUBIC_BOND:
            return cubic_bond(c[0], c[1], c[2], link[0], gradient);
        case 1 << TERM_FENE_BOND:
            return fene_bond(c[0], c[1], link[0], gradient);
        case 1 << TERM_RESTRAINT_BOND:
            return restraint_bond(c[0], c[1], c[2], c[3], link[0], gradient);
        case 1 << TERM_PAIR:
            return listed_pair(c[0], c[1], c[2], link[0], gradient);
        case 1 << TERM_HARMONIC_ANGLE:
            return harmonic_in(bend_angle(link), c[0], c[1], gradient);
        case 1 << TERM_G96_ANGLE:
            return harmonic_in(bend_cosine(link), c[0], c[1], gradient);
        case 1 << TERM_BOND_CROSS:
            return bond_cross(c[0], c[1], c[2], link, gradient);
        case 1 << TERM_BOND_ANGLE_CROSS:
            return bond_angle_cross(c[0], c[1], c[2], c[3], link, gradient);
        case 1 << TERM_UREY_BRADLEY:
            return urey_bradley(c[0], c[1], c[2], c[3], link, gradient);
        case 1 << TERM_QUARTIC_ANGLE:
            return quartic_angle(c[0], c + 1, link, gradient);
        case 1 << TERM_LINEAR_ANGLE:
            return linear_angle(c[0], c[1], link, gradient);
        case 1 << TERM_RESTRICTED_ANGLE:
            return restricted_angle(c[0], c[1], link, gradient);
        case 1 << TERM_PROPER_DIHEDRAL:
        case 1 << TERM_PERIODIC_IMPROPER:
            return periodic_torsion(c, (count - 1) / 2, link, gradient);
        case 1 << TERM_IMPROPER_DIHEDRAL:
        case 1 << TERM_DIHEDRAL_RESTRAINT:
            return harmonic_torsion(c[0], c[1], c[2], c[3], link, gradient);
        case 1 << TERM_RYCKAERT_BELLEMANS:
        case 1 << TERM_FOURIER_DIHEDRAL:
            return ryckaert_bellemans(c, link, gradient);
        case 1 << TERM_RESTRICTED_DIHEDRAL:
            return restricted_torsion(c[0], c[1], link, gradient);
        case 1 << TERM_BENDING_TORSION:
            return bending_torsion(c[0], c + 1, link, gradient);
        case 1 << TERM_CMAP: {
            const int first = 16 * (int)c[0];
            return cmap_torsions(cmap_patches + first, (int)c[1], link, gradient);
        }
        default:
            return 0;
    }
}
