#pragma once

// Terms of four and five atoms. See chain.h for the conventions.

#include "kernels/formulas/chain.h"

/// c[0] + the sum over n up to `order` of c[2n - 1] cos(n phi) + c[2n] sin(n phi): all the periodic
/// terms on four atoms at once, without a trigonometric function.
INLINE real periodic_torsion(const real* c, int order, const real3* link, real3* gradient) {
    const Torsion torsion = torsion_of(link);
    real energy = c[0], slope = 0, cosine = 1, sine = 0;
    UNROLL
    for (int n = 1; n <= order; ++n) {
        const real turned = cosine * torsion.cosine - sine * torsion.sine;
        sine = sine * torsion.cosine + cosine * torsion.sine;
        cosine = turned;
        energy += c[2 * n - 1] * cosine + c[2 * n] * sine;
        slope += n * (c[2 * n] * cosine - c[2 * n - 1] * sine);
    }
    add_torsion_gradient(torsion, slope, gradient);
    return energy;
}

/// How far the angle is outside phi0 +- half_width. An improper has no width.
INLINE real turn_outside(Torsion torsion, real cosine0, real sine0, real half_width) {
    const real turn = atan2(torsion.sine * cosine0 - torsion.cosine * sine0,
                            torsion.cosine * cosine0 + torsion.sine * sine0);
    return turn - clamp(turn, -half_width, half_width);
}

INLINE real harmonic_torsion(real cosine0, real sine0, real half_width, real k, const real3* link,
                             real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const real outside = turn_outside(torsion, cosine0, sine0, half_width);
    add_torsion_gradient(torsion, k * outside, gradient);
    return REAL(0.5) * k * outside * outside;
}

/// A polynomial in the cosine of the polymer convention's angle, which is zero for trans.
INLINE real ryckaert_bellemans(const real* c, const real3* link, real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const Curve curve = polynomial_at(c, 5, -torsion.cosine);
    add_torsion_gradient(torsion, curve.slope * torsion.sine, gradient);
    return curve.value;
}

INLINE real restricted_torsion(real cosine0, real k, const real3* link, real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const Curve curve = restricted_well(torsion.cosine, torsion.sine * torsion.sine, cosine0, k);
    add_torsion_gradient(torsion, -curve.slope * torsion.sine, gradient);
    return curve.value;
}

/// k sin^3(theta1) sin^3(theta2) times a polynomial in cos(phi).
INLINE real bending_torsion(real k, const real* a, const real3* link, real3* gradient) {
    const Torsion torsion = torsion_of(link);
    const Curve curve = polynomial_at(a, 4, torsion.cosine);
    const Bend first = bend_cosine(link), second = bend_cosine(link + 1);
    const real first2 = fmax(1 - first.value * first.value, REAL(0.0));
    const real second2 = fmax(1 - second.value * second.value, REAL(0.0));
    const real scale = k * sqrt(first2 * second2);
    add_torsion_gradient(torsion, -scale * first2 * second2 * curve.slope * torsion.sine, gradient);
    add_bend_gradient(first, -3 * scale * curve.value * first.value * second2, gradient);
    add_bend_gradient(second, -3 * scale * curve.value * second.value * first2, gradient + 1);
    return scale * first2 * second2 * curve.value;
}

/// Where an angle lies on a grid of `size` cells that starts at -pi.
INLINE real cmap_coordinate(Torsion torsion, int size) {
    return (atan2(torsion.sine, torsion.cosine) * REAL(0.15915494309189535) + REAL(0.5)) * size;
}

/// `patches` holds a bicubic for each cell of one map: see model/cmap.h.
INLINE real cmap_torsions(GLOBAL const real* patches, int size, const real3* link,
                          real3* gradient) {
    const Torsion phi = torsion_of(link), psi = torsion_of(link + 1);
    const real u = cmap_coordinate(phi, size), v = cmap_coordinate(psi, size);
    const int row = clamp((int)u, 0, size - 1), column = clamp((int)v, 0, size - 1);
    const int first = 16 * (row * size + column);

    real values[4], slopes[4];
    UNROLL
    for (int power = 0; power < 4; ++power) {
        real cubic[4];
        UNROLL
        for (int k = 0; k < 4; ++k) cubic[k] = patches[first + 4 * power + k];
        const Curve along_psi = polynomial_at(cubic, 3, v - column);
        values[power] = along_psi.value;
        slopes[power] = along_psi.slope;
    }
    const Curve along_phi = polynomial_at(values, 3, u - row);
    const real cells_per_radian = REAL(0.15915494309189535) * size;
    add_torsion_gradient(phi, along_phi.slope * cells_per_radian, gradient);
    add_torsion_gradient(psi, polynomial_at(slopes, 3, u - row).value * cells_per_radian,
                         gradient + 1);
    return along_phi.value;
}
