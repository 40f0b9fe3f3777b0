#pragma once

// Terms of two atoms. See chain.h for the conventions.

#include "kernels/formulas/chain.h"
#include "kernels/formulas/pair.h"

INLINE real harmonic_bond(real b0, real k, real3 link, real3* gradient) {
    const real inverse_r = inverse_length(link), stretch = dot(link, link) * inverse_r - b0;
    *gradient += link * (k * stretch * inverse_r);
    return REAL(0.5) * k * stretch * stretch;
}

INLINE real g96_bond(real b0, real k, real3 link, real3* gradient) {
    const real excess = dot(link, link) - b0 * b0;
    *gradient += link * (k * excess);
    return REAL(0.25) * k * excess * excess;
}

INLINE real morse_bond(real b0, real depth, real beta, real3 link, real3* gradient) {
    const real inverse_r = inverse_length(link);
    const real decay = exp(beta * (b0 - dot(link, link) * inverse_r));
    *gradient += link * (2 * depth * beta * decay * (1 - decay) * inverse_r);
    return depth * (1 - decay) * (1 - decay);
}

/// k s^2 (1 + cubic s) for a stretch s.
INLINE real cubic_bond(real b0, real k, real cubic, real3 link, real3* gradient) {
    const real inverse_r = inverse_length(link), stretch = dot(link, link) * inverse_r - b0;
    *gradient += link * (k * stretch * (2 + 3 * cubic * stretch) * inverse_r);
    return k * stretch * stretch * (1 + cubic * stretch);
}

/// FENE. Beyond `longest` the force is infinite, which stops a run, instead of changing sign.
INLINE real fene_bond(real longest, real k, real3 link, real3* gradient) {
    const real slack = fmax(1 - dot(link, link) / (longest * longest), REAL(0.0));
    *gradient += link * (k / slack);
    return REAL(-0.5) * k * longest * longest * log(slack);
}

/// Flat from `low` to `high`, harmonic on both sides, and linear past `linear_from`.
INLINE real restraint_bond(real low, real high, real linear_from, real k, real3 link,
                           real3* gradient) {
    const real inverse_r = inverse_length(link), r = dot(link, link) * inverse_r;
    const real outside = r < low ? r - low : fmax(r - high, REAL(0.0));
    const real pulling = r > high && r > linear_from ? linear_from - high : outside;
    *gradient += link * (k * pulling * inverse_r);
    return k * pulling * (outside - REAL(0.5) * pulling);
}

/// The Coulomb energy of a 1-4 pair, which is reported apart. `charges` includes the prefactor.
INLINE real listed_coulomb_energy(real charges, real3 link) {
    return charges * fast_rsqrt(dot(link, link));
}

/// A 1-4 pair has no cut-off and no modifier. The gradient is that of both parts; the energy is the
/// Lennard-Jones part.
INLINE real listed_pair(real six_c6, real twelve_c12, real charges, real3 link, real3* gradient) {
    const real inverse_r = fast_rsqrt(dot(link, link)), inverse_r2 = inverse_r * inverse_r;
    const PairTerm lj = lennard_jones(six_c6, twelve_c12, inverse_r2, 0, 0);
    *gradient -= link * (lj.force + charges * inverse_r * inverse_r2);
    return lj.energy;
}
