#pragma once

// Terms whose potential is a table. See chain.h for the conventions. Their coefficients are the
// table's first cubic among `splines`, its number of cubics, the cubics per nm or radian, and k.

#include "kernels/formulas/chain.h"

/// `x` counts from the start of the table.
INLINE Curve tabulated_curve(const real* c, GLOBAL const real* splines, real x) {
    const real place = x * c[2];
    const int interval = (int)fmin(fmax(place, REAL(0.0)), c[1] - 1);
    real cubic[4];
    UNROLL
    for (int power = 0; power < 4; ++power)
        cubic[power] = splines[4 * ((int)c[0] + interval) + power];
    Curve curve = polynomial_at(cubic, 3, place - interval);
    curve.value *= c[3];
    curve.slope *= c[3] * c[2];
    return curve;
}

INLINE bool is_beyond_table(const real* c, real3 link) {
    return dot(link, link) * c[2] * c[2] >= c[1] * c[1];
}

INLINE real tabulated_bond(const real* c, GLOBAL const real* splines, real3 link, real3* gradient) {
    const real inverse_r = inverse_length(link);
    const Curve curve = tabulated_curve(c, splines, dot(link, link) * inverse_r);
    *gradient += link * (curve.slope * inverse_r);
    return curve.value;
}

INLINE real tabulated_angle(const real* c, GLOBAL const real* splines, const real3* link,
                            real3* gradient) {
    const Bend bend = bend_angle(link);
    const Curve curve = tabulated_curve(c, splines, bend.value);
    add_bend_gradient(bend, curve.slope, gradient);
    return curve.value;
}

INLINE real tabulated_torsion(const real* c, GLOBAL const real* splines, const real3* link,
                              real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const real from_start = atan2(torsion.sine, torsion.cosine) + REAL(3.141592653589793);
    const Curve curve = tabulated_curve(c, splines, from_start);
    add_torsion_gradient(torsion, curve.slope, gradient);
    return curve.value;
}
