#pragma once

#include "kernels/formulas/angles.h"
#include "kernels/formulas/bonds.h"
#include "kernels/formulas/tabulated.h"
#include "kernels/formulas/torsions.h"

enum {
#define TERM_KIND(kind, atoms, parameters, energy) TERM_##kind,
#include "kernels/formulas/term_kinds.h"
#undef TERM_KIND
};

#define IS(name) (kind == TERM_##name && (!possible || possible[TERM_##name]))

/// Any term that prepare_chain_terms() returns, with its `count` coefficients `c` and the system's
/// `splines`. `possible` has a flag for each kind, or is null for all: where the flags are
/// constants, other formulas are not compiled in.
INLINE real chain_term(const int* possible, int kind, const real* c, int count,
                       GLOBAL const real* splines, const real3* link, real3* gradient) {
    if (IS(harmonic_bond) || IS(harmonic_potential))
        return harmonic_bond(c[0], c[1], link[0], gradient);
    if (IS(g96_bond)) return g96_bond(c[0], c[1], link[0], gradient);
    if (IS(morse_bond)) return morse_bond(c[0], c[1], c[2], link[0], gradient);
    if (IS(cubic_bond)) return cubic_bond(c[0], c[1], c[2], link[0], gradient);
    if (IS(fene_bond)) return fene_bond(c[0], c[1], link[0], gradient);
    if (IS(restraint_bond)) return restraint_bond(c[0], c[1], c[2], c[3], link[0], gradient);
    if (IS(pair)) return listed_pair(c[0], c[1], c[2], link[0], gradient);
    if (IS(harmonic_angle)) return harmonic_in(bend_angle(link), c[0], c[1], gradient);
    if (IS(g96_angle)) return harmonic_in(bend_cosine(link), c[0], c[1], gradient);
    if (IS(bond_cross)) return bond_cross(c[0], c[1], c[2], link, gradient);
    if (IS(bond_angle_cross)) return bond_angle_cross(c[0], c[1], c[2], c[3], link, gradient);
    if (IS(urey_bradley)) return urey_bradley(c[0], c[1], c[2], c[3], link, gradient);
    if (IS(quartic_angle)) return quartic_angle(c[0], c + 1, link, gradient);
    if (IS(linear_angle)) return linear_angle(c[0], c[1], link, gradient);
    if (IS(restricted_angle)) return restricted_angle(c[0], c[1], link, gradient);
    if (IS(proper_dihedral) || IS(periodic_improper))
        return periodic_torsion(c, (count - 1) / 2, link, gradient);
    if (IS(improper_dihedral) || IS(dihedral_restraint))
        return harmonic_torsion(c[0], c[1], c[2], c[3], link, gradient);
    if (IS(ryckaert_bellemans) || IS(fourier_dihedral))
        return ryckaert_bellemans(c, link, gradient);
    if (IS(restricted_dihedral)) return restricted_torsion(c[0], c[1], link, gradient);
    if (IS(bending_torsion)) return bending_torsion(c[0], c + 1, link, gradient);
    if (IS(angle_restraint)) return angle_restraint(c, link[0], link[2], gradient, gradient + 2);
    if (IS(angle_restraint_z)) return angle_restraint_z(c, link[0], gradient);
    if (IS(tabulated_bond) || IS(tabulated_potential))
        return tabulated_bond(c, splines, link[0], gradient);
    if (IS(tabulated_angle)) return tabulated_angle(c, splines, link, gradient);
    if (IS(tabulated_dihedral)) return tabulated_torsion(c, splines, link, gradient);
    if (IS(cmap)) {
        const int first = 16 * (int)c[0];
        return cmap_torsions(splines + first, (int)c[1], link, gradient);
    }
    return 0;
}

/// Whether the term has no value, because it is a bond that is longer than its table.
INLINE bool leaves_its_table(const int* possible, int kind, const real* c, const real3* link) {
    return (IS(tabulated_bond) || IS(tabulated_potential)) && is_beyond_table(c, link[0]);
}

#undef IS
