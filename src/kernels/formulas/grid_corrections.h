#pragma once

// What a pair adds to cancel the part of its interaction that the mesh has counted.

#include "kernels/formulas/pair.h"

/// What LJ-PME adds to a pair to cancel the grid's part, for a grid c6 of 1: the energy is
/// (1 - exp(-x) (1 + x + x^2 / 2)) / r^6 with x = (beta r)^2. It is accurate down to r = 0.
/// Included pairs add lj_grid_shift to this energy.
INLINE PairTerm dispersion_grid_correction(real r2, real beta) {
    const real beta2 = beta * beta, beta6 = beta2 * beta2 * beta2;
    const real x = beta2 * r2, decay = exp(-x);
    real tail;  // exp(-x) times the sum of x^n / (n + 4)!
    if (x < 2) {
        real series = 1;
        for (int n = 22; n > 4; --n) series = 1 + series * x * (REAL(1.0) / n);
        tail = decay * series * (REAL(1.0) / 24);
    } else {
        const real head = 1 + x * (1 + x * (REAL(0.5) + x * (REAL(1.0) / 6)));
        tail = (1 - decay * head) / (x * x * x * x);
    }
    return make_pair_term(beta6 * (decay * (REAL(1.0) / 6) + x * tail), 6 * beta6 * beta2 * tail);
}

/// What Ewald summation adds to a pair to cancel the grid's part: the energy is -erf(beta r) / r.
/// It is accurate down to r = 0.
INLINE PairTerm ewald_correction(real r2, real beta) {
    const real x = beta * beta * r2;
    const real gaussian = REAL(1.1283791670955126) * exp(-x);  // the slope of erf
    real tail;  // (erf(z) / z - gaussian) / z^2, with z = beta r
    if (x < REAL(0.5)) {
        real series = 1;
        for (int odd = 29; odd > 3; odd -= 2) series = 1 + series * x * (REAL(2.0) / odd);
        tail = gaussian * series * (REAL(2.0) / 3);
    } else {
        const real z = sqrt(x);
        tail = (erf(z) / z - gaussian) / x;
    }
    return make_pair_term(-beta * (gaussian + x * tail), -beta * beta * beta * tail);
}
