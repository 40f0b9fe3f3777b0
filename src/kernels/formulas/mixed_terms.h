#pragma once

// Listed terms whose parameters go linearly from state A to state B. See chain.h for conventions.
// `now` holds the parameters at this lambda, and `change` B's minus A's. They are the coefficients
// of model/prepared_terms.h, except:
//   g96_bond                                 b0^2, k
//   proper_dihedral, periodic_improper       phi0, k, multiplicity
//   improper_dihedral, dihedral_restraint    phi0, half-width, k

#include "kernels/formulas/external.h"
#include "kernels/formulas/soft_core.h"
#include "kernels/formulas/terms.h"

/// An energy, and its derivative by the lambda that it follows.
typedef struct {
    real energy, slope;
} Share;

INLINE Share make_share(real energy, real slope) {
    Share share;
    share.energy = energy;
    share.slope = slope;
    return share;
}

/// Of 1/2 k (x - rest)^2, whose parameters are rest and k.
INLINE real harmonic_slope(real x, const real* now, const real* change) {
    const real deviation = x - now[0];
    return deviation * (REAL(0.5) * change[1] * deviation - now[1] * change[0]);
}

INLINE real morse_slope(real r, const real* now, const real* change) {
    const real stretch = r - now[0], decay = exp(-now[2] * stretch);
    const real by_exponent = 2 * now[1] * (1 - decay) * decay;
    return change[1] * (1 - decay) * (1 - decay) +
           by_exponent * (change[2] * stretch - now[2] * change[0]);
}

INLINE real restraint_bond_slope(real r, const real* now, const real* change) {
    if (r >= now[0] && r <= now[1]) return 0;
    const real outside = r - (r < now[0] ? now[0] : now[1]);
    const real edge_change = r < now[0] ? change[0] : change[1];
    const bool is_linear = r > now[1] && r > now[2];
    const real pulling = is_linear ? now[2] - now[1] : outside;
    return change[3] * pulling * (outside - REAL(0.5) * pulling) +
           now[3] * ((change[2] - change[1]) * (outside - pulling) - pulling * edge_change);
}

INLINE real linear_angle_slope(const real3* link, const real* now, const real* change) {
    const real3 offset = link[0] * now[0] - link[1] * (1 - now[0]);
    return REAL(0.5) * change[1] * dot(offset, offset) +
           now[1] * change[0] * dot(offset, link[0] + link[1]);
}

INLINE real angle_restraint_slope(real3 first, real3 second, const real* now, const real* change) {
    const real3 link[2] = {-first, second};
    const real phase = now[2] * (bend_angle(link).value - now[0]);
    return change[1] * (1 - cos(phase)) - now[1] * now[2] * change[0] * sin(phase);
}

/// The phase moves with lambda, so this cannot be a series with fixed coefficients.
INLINE Share mixed_periodic_torsion(const real* now, const real* change, const real3* link,
                                    real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const real phase = now[2] * atan2(torsion.sine, torsion.cosine) - now[0];
    const real height = 1 + cos(phase), fall = now[1] * sin(phase);
    add_torsion_gradient(torsion, -now[2] * fall, gradient);
    return make_share(now[1] * height, change[1] * height + change[0] * fall);
}

INLINE Share mixed_harmonic_torsion(const real* now, const real* change, const real3* link,
                                    real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const real outside = turn_outside(torsion, cos(now[0]), sin(now[0]), now[1]);
    add_torsion_gradient(torsion, now[2] * outside, gradient);
    const real half_square = REAL(0.5) * outside * outside;
    return make_share(
        now[2] * half_square,
        change[2] * half_square - now[2] * (outside * change[0] + fabs(outside) * change[1]));
}

#define IS(name) (kind == TERM_##name && (!possible || possible[TERM_##name]))

INLINE real chain_slope(const int* possible, int kind, const real* now, const real* change,
                        GLOBAL const real* splines, const real3* link) {
    const real r = length(link[0]);
    if (IS(harmonic_bond) || IS(harmonic_potential)) return harmonic_slope(r, now, change);
    if (IS(morse_bond)) return morse_slope(r, now, change);
    if (IS(restraint_bond)) return restraint_bond_slope(r, now, change);
    if (IS(harmonic_angle)) return harmonic_slope(bend_angle(link).value, now, change);
    if (IS(g96_angle)) return harmonic_slope(bend_cosine(link).value, now, change);
    if (IS(linear_angle)) return linear_angle_slope(link, now, change);
    if (IS(urey_bradley)) {
        return harmonic_slope(bend_angle(link).value, now, change) +
               harmonic_slope(length(link[0] + link[1]), now + 2, change + 2);
    }
    if (IS(angle_restraint)) return angle_restraint_slope(link[0], link[2], now, change);
    if (IS(angle_restraint_z))
        return angle_restraint_slope(link[0], make_real3(0, 0, 1), now, change);

    // The rest are linear in what changes.
    real3 unused[MAX_LINKS];
    UNROLL
    for (int k = 0; k < MAX_LINKS; ++k) unused[k] = make_real3(0, 0, 0);
    if (IS(ryckaert_bellemans) || IS(fourier_dihedral))
        return ryckaert_bellemans(change, link, unused);
    const real table[PERTURBED_PARAMETERS] = {now[0], now[1], now[2], change[3]};
    return chain_term(possible, kind, table, 4, splines, link, unused);
}

INLINE Share mixed_chain_term(const int* possible, int kind, const real* now, const real* change,
                              GLOBAL const real* splines, const real3* link, real3* gradient) {
    if (IS(proper_dihedral) || IS(periodic_improper))
        return mixed_periodic_torsion(now, change, link, gradient);
    if (IS(improper_dihedral) || IS(dihedral_restraint))
        return mixed_harmonic_torsion(now, change, link, gradient);
    if (IS(g96_bond)) {
        return make_share(g96_bond(sqrt(now[0]), now[1], link[0], gradient),
                          REAL(0.5) * harmonic_slope(dot(link[0], link[0]), now, change));
    }
    return make_share(chain_term(possible, kind, now, 6, splines, link, gradient),
                      chain_slope(possible, kind, now, change, splines, link));
}

#undef IS
