#pragma once

// A listed term sees its atoms as a chain: link[k] leads from atom k to atom k + 1. A term returns
// its energy and adds the derivative by link[k] to gradient[k]. So the force on atom k is
// gradient[k] - gradient[k - 1], and the virial is 1/2 the sum of link[k] (x) gradient[k].
// Coefficients are those of model/prepared_terms.h.

#include "kernels/formulas/polynomial.h"

#define MAX_LINKS 4

/// 1 / length, kept finite for a zero vector, so that scaling that vector gives zero.
INLINE real inverse_length(real3 vector) {
    return fast_rsqrt(fmax(dot(vector, vector), REAL(1e-30)));
}

/// An internal coordinate, and its derivatives by the links that it depends on.
typedef struct {
    real value;
    real3 by_link[2];
} Bend;

/// The angle at the atom between two links. Unlike an arc cosine, it is accurate near 180 degrees.
INLINE Bend bend_angle(const real3* link) {
    const real3 normal = cross(link[0], link[1]);
    const real inverse_area = inverse_length(normal);
    Bend bend;
    bend.value = atan2(dot(normal, normal) * inverse_area, -dot(link[0], link[1]));
    bend.by_link[0] =
        cross(normal, link[0]) * (inverse_area * fast_reciprocal(dot(link[0], link[0])));
    bend.by_link[1] =
        cross(link[1], normal) * (inverse_area * fast_reciprocal(dot(link[1], link[1])));
    return bend;
}

INLINE Bend bend_cosine(const real3* link) {
    const real first = inverse_length(link[0]), second = inverse_length(link[1]);
    const real3 along_first = link[0] * first, along_second = link[1] * second;
    Bend bend;
    bend.value = -dot(along_first, along_second);
    bend.by_link[0] = (along_second + along_first * bend.value) * -first;
    bend.by_link[1] = (along_first + along_second * bend.value) * -second;
    return bend;
}

/// `slope` is the energy's derivative by the coordinate.
INLINE void add_bend_gradient(Bend bend, real slope, real3* gradient) {
    gradient[0] += bend.by_link[0] * slope;
    gradient[1] += bend.by_link[1] * slope;
}

/// The dihedral angle of three links, zero for cis, and its derivatives by them.
typedef struct {
    real cosine, sine;
    real3 by_link[3];
} Torsion;

/// With three atoms in a line there is no angle: it counts as zero and exerts no force.
INLINE Torsion torsion_of(const real3* link) {
    const real3 before = cross(link[0], link[1]), after = cross(link[1], link[2]);
    const real axis2 = dot(link[1], link[1]), inverse_axis = inverse_length(link[1]);
    const real axis = axis2 * inverse_axis;
    const bool collinear = fmin(dot(before, before), dot(after, after)) <= REAL(1e-12) * axis2;
    const real inverse_before = collinear ? 0 : inverse_length(before);
    const real inverse_after = collinear ? 0 : inverse_length(after);

    Torsion torsion;
    torsion.cosine = collinear ? 1 : dot(before, after) * inverse_before * inverse_after;
    torsion.sine = axis * dot(link[0], after) * inverse_before * inverse_after;
    torsion.by_link[0] = before * (axis * inverse_before * inverse_before);
    torsion.by_link[2] = after * (axis * inverse_after * inverse_after);
    torsion.by_link[1] =
        (torsion.by_link[0] * dot(link[0], link[1]) + torsion.by_link[2] * dot(link[2], link[1])) *
        -(inverse_axis * inverse_axis);
    return torsion;
}

INLINE void add_torsion_gradient(Torsion torsion, real slope, real3* gradient) {
    gradient[0] += torsion.by_link[0] * slope;
    gradient[1] += torsion.by_link[1] * slope;
    gradient[2] += torsion.by_link[2] * slope;
}

/// k/2 (cos - cos0)^2 / sin^2 and its derivative by the cosine: it keeps an angle from 0 and 180.
INLINE Curve restricted_well(real cosine, real sine2, real cosine0, real k) {
    const real ratio = (cosine - cosine0) / sine2;
    Curve curve;
    curve.value = REAL(0.5) * k * ratio * (cosine - cosine0);
    curve.slope = k * ratio * (1 + ratio * cosine);
    return curve;
}
