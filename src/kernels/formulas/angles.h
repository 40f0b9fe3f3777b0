#pragma once

// Terms of three atoms. See chain.h for the conventions.

#include "kernels/formulas/bonds.h"
#include "kernels/formulas/chain.h"

INLINE real harmonic_in(Bend bend, real rest, real k, real3* gradient) {
    const real deviation = bend.value - rest;
    add_bend_gradient(bend, k * deviation, gradient);
    return REAL(0.5) * k * deviation * deviation;
}

INLINE real urey_bradley(real theta0, real k, real r13, real k13, const real3* link,
                         real3* gradient) {
    real3 across = make_real3(0, 0, 0);
    const real spring = harmonic_bond(r13, k13, link[0] + link[1], &across);
    gradient[0] += across;
    gradient[1] += across;
    return spring + harmonic_in(bend_angle(link), theta0, k, gradient);
}

INLINE real quartic_angle(real theta0, const real* coefficients, const real3* link,
                          real3* gradient) {
    const Bend bend = bend_angle(link);
    const Curve curve = polynomial_at(coefficients, 4, bend.value - theta0);
    add_bend_gradient(bend, curve.slope, gradient);
    return curve.value;
}

INLINE real restricted_angle(real cosine0, real k, const real3* link, real3* gradient) {
    const Bend bend = bend_cosine(link);
    const Curve curve = restricted_well(bend.value, 1 - bend.value * bend.value, cosine0, k);
    add_bend_gradient(bend, curve.slope, gradient);
    return curve.value;
}

/// A spring from the middle atom to a x_first + (1 - a) x_last.
INLINE real linear_angle(real a, real k, const real3* link, real3* gradient) {
    const real3 offset = link[0] * a - link[1] * (1 - a);
    gradient[0] += offset * (k * a);
    gradient[1] -= offset * (k * (1 - a));
    return REAL(0.5) * k * dot(offset, offset);
}

INLINE real bond_cross(real r1, real r2, real k, const real3* link, real3* gradient) {
    const real first = length(link[0]) - r1, second = length(link[1]) - r2;
    gradient[0] += link[0] * (k * second * inverse_length(link[0]));
    gradient[1] += link[1] * (k * first * inverse_length(link[1]));
    return k * first * second;
}

INLINE real bond_angle_cross(real r1, real r2, real r3, real k, const real3* link,
                             real3* gradient) {
    const real3 across = link[0] + link[1];
    const real bonds = length(link[0]) - r1 + length(link[1]) - r2, opening = length(across) - r3;
    const real3 by_across = across * (k * bonds * inverse_length(across));
    gradient[0] += by_across + link[0] * (k * opening * inverse_length(link[0]));
    gradient[1] += by_across + link[1] * (k * opening * inverse_length(link[1]));
    return k * bonds * opening;
}

/// k (1 - cos(n (theta - theta0))) for the angle between two vectors, with c = theta0, k, n.
INLINE real angle_restraint(const real* c, real3 first, real3 second, real3* by_first,
                            real3* by_second) {
    const real3 link[2] = {-first, second};
    const Bend bend = bend_angle(link);
    const real phase = c[2] * (bend.value - c[0]), slope = c[1] * c[2] * sin(phase);
    *by_first -= bend.by_link[0] * slope;
    *by_second += bend.by_link[1] * slope;
    return c[1] * (1 - cos(phase));
}

INLINE real angle_restraint_z(const real* c, real3 link, real3* gradient) {
    real3 by_axis = make_real3(0, 0, 0);
    return angle_restraint(c, link, make_real3(0, 0, 1), gradient, &by_axis);
}
