#pragma once

// The reciprocal-space kernels of PME. With S(m) the unnormalised transform of the charge grid at
// the wave vector m (in cycles per nm), and sums over the whole spectrum:
//   energy = 1/2 sum of value |S|^2
//   virial = 1/4 sum of (virial_factor m (x) m - value I) |S|^2
// and the unnormalised inverse transform of value S is the potential on the grid.
// `scale` is 1 / (volume times the window's three moduli), for Coulomb times its prefactor too.

#include "kernels/formulas/polynomial.h"

typedef struct {
    real value;
    real virial_factor;  // -2 d(value) / d(m^2)
} Influence;

/// The frequency of a grid index. At the Nyquist index it is negative, as GROMACS has it in x and
/// y; the halved z axis uses the index itself.
INLINE int signed_frequency(int index, int points) {
    return 2 * index < points ? index : index - points;
}

/// Zero at m = 0: a net charge is neutralised analytically.
INLINE Influence coulomb_influence(real m2, real beta, real scale) {
    const real pi = REAL(3.141592653589793);
    const real width = pi * pi / (beta * beta);
    const real inverse_m2 = m2 > 0 ? fast_reciprocal(m2) : 0;
    Influence influence;
    influence.value = scale * (1 / pi) * exp(-width * m2) * inverse_m2;
    influence.virial_factor = 2 * influence.value * (width + inverse_m2);
    return influence;
}

/// For prolate splitting. `spectrum` is a polynomial in 2 m^2 / highest_m2 - 1, and ends at 1.
INLINE Influence prolate_influence(real m2, const real* spectrum, int terms, real highest_m2,
                                   real scale) {
    const real pi = REAL(3.141592653589793), stretch = 2 / highest_m2;
    const real inverse_m2 = m2 > 0 && m2 < highest_m2 ? fast_reciprocal(m2) : 0;
    const real bare = scale * (1 / pi) * inverse_m2;
    const Curve share = polynomial_at(spectrum, terms - 1, fmin(stretch * m2, REAL(2.0)) - 1);
    Influence influence;
    influence.value = bare * share.value;
    influence.virial_factor = 2 * bare * (share.value * inverse_m2 - share.slope * stretch);
    return influence;
}

/// For -r^-6, with the square roots of c6 as charges. The term at m = 0 counts.
INLINE Influence dispersion_influence(real m2, real beta, real scale) {
    const real pi = REAL(3.141592653589793), root_pi = REAL(1.772453850905516);
    const real width = pi * pi / (beta * beta);
    const real b2 = width * m2, b = sqrt(b2), gaussian = exp(-b2);
    const real excess = gaussian - root_pi * b * erfc(b);
    const real strength = -scale * pi * root_pi * beta * beta * beta * (REAL(1.0) / 3);
    Influence influence;
    influence.value = strength * (gaussian - 2 * b2 * excess);
    influence.virial_factor = 6 * strength * width * excess;
    return influence;
}
