#pragma once

// A distance restraint acts on one distance for all of its pairs: (sum of r^-6)^(-1/6).

#include "kernels/formulas/chain.h"

/// The potential is flat from `low` to `high`, harmonic on both sides, and linear past
/// `linear_from`.
typedef struct {
    real low, high, linear_from, k;
} DistanceBounds;

typedef struct {
    real distance, energy, slope;
} RestrainedDistance;

INLINE real inverse_sixth_power(real3 link) {
    const real inverse_r2 = 1 / dot(link, link);
    return inverse_r2 * inverse_r2 * inverse_r2;
}

/// The slope is that of one of `equal_shares` pairs, which is limited after the division.
INLINE RestrainedDistance restrain_distance(DistanceBounds bounds, real sum_of_powers,
                                            int equal_shares) {
    RestrainedDistance result;
    const real r = result.distance = pow(sum_of_powers, REAL(-1.0) / 6);
    const real outside = r > bounds.high ? r - bounds.high : fmin(r - bounds.low, REAL(0.0));
    const real limit = outside != 0 ? bounds.linear_from - bounds.high : 0;
    const real pulling = fmin(outside, limit);
    result.energy = bounds.k * pulling * (outside - REAL(0.5) * pulling);
    result.slope = bounds.k * fmin(outside / equal_shares, limit);
    return result;
}

/// Only conservative weighting gives the gradient of the energy.
INLINE real3 restrained_pair_gradient(RestrainedDistance restraint, bool is_conservative,
                                      real3 link) {
    const real inverse_r = inverse_length(link);
    const real ratio = restraint.distance * inverse_r, cube = ratio * ratio * ratio;
    return link * (restraint.slope * inverse_r * (is_conservative ? cube * cube * ratio : 1));
}
