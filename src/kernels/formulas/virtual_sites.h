#pragma once

// Virtual sites that are not weighted means. arm[k] leads from the first parent to parent k + 1;
// `p` holds the parameters of SiteKind.

#include "kernels/formulas/chain.h"

#define MAX_SITE_ARMS 3

/// The values of SiteKind, in model/terms.h.
enum {
    SITE_WEIGHTED,
    SITE_TWO_FIXED_DISTANCE,
    SITE_THREE_FIXED_DISTANCE,
    SITE_THREE_FIXED_ANGLE,
    SITE_THREE_OUT_OF_PLANE,
    SITE_FOUR_FIXED_DISTANCE_NORMAL,
};

INLINE real3 with_length(real3 vector, real size) {
    return vector * (size * inverse_length(vector));
}

INLINE real3 perpendicular_part(real3 vector, real3 axis) {
    return vector - axis * (dot(vector, axis) / dot(axis, axis));
}

/// The chain rule through with_length(vector, size): the equivalent force on `vector`.
INLINE real3 through_fixed_length(real3 force, real3 vector, real size) {
    return perpendicular_part(force, vector) * (size * inverse_length(vector));
}

/// The vector from the first constructing atom to the site.
INLINE real3 site_offset(int kind, const real* p, const real3* arm) {
    switch (kind) {
        case SITE_TWO_FIXED_DISTANCE:
            return with_length(arm[0], p[0]);
        case SITE_THREE_FIXED_DISTANCE:
            return with_length(arm[0] + (arm[1] - arm[0]) * p[0], p[1]);
        case SITE_THREE_FIXED_ANGLE:
            return with_length(arm[0], p[0]) +
                   with_length(perpendicular_part(arm[1], arm[0]), p[1]);
        case SITE_THREE_OUT_OF_PLANE:
            return arm[0] * p[0] + arm[1] * p[1] + cross(arm[0], arm[1]) * p[2];
        default:
            return with_length(cross(arm[1] * p[0] - arm[0], arm[2] * p[1] - arm[0]), p[2]);
    }
}

/// Divides the force on a site: share[k] goes to the end of arm[k], and the rest to the first
/// parent. That changes the virial by 1/2 (offset (x) force - the sum of arm (x) share).
INLINE void site_shares(int kind, const real* p, const real3* arm, real3 force, real3* share) {
    if (kind == SITE_TWO_FIXED_DISTANCE) {
        share[0] = through_fixed_length(force, arm[0], p[0]);
    } else if (kind == SITE_THREE_FIXED_DISTANCE) {
        const real3 on_line = through_fixed_length(force, arm[0] + (arm[1] - arm[0]) * p[0], p[1]);
        share[0] = on_line * (1 - p[0]);
        share[1] = on_line * p[0];
    } else if (kind == SITE_THREE_FIXED_ANGLE) {
        const real3 sideways = perpendicular_part(arm[1], arm[0]);
        const real3 on_sideways = through_fixed_length(force, sideways, p[1]);
        const real inverse_arm2 = 1 / dot(arm[0], arm[0]);
        share[1] = perpendicular_part(on_sideways, arm[0]);
        share[0] =
            through_fixed_length(force, arm[0], p[0]) -
            (share[1] * dot(arm[0], arm[1]) + sideways * dot(on_sideways, arm[0])) * inverse_arm2;
    } else if (kind == SITE_THREE_OUT_OF_PLANE) {
        share[0] = force * p[0] + cross(arm[1], force) * p[2];
        share[1] = force * p[1] + cross(force, arm[0]) * p[2];
    } else {
        const real3 first = arm[1] * p[0] - arm[0], second = arm[2] * p[1] - arm[0];
        const real3 on_normal = through_fixed_length(force, cross(first, second), p[2]);
        const real3 on_first = cross(second, on_normal), on_second = cross(on_normal, first);
        share[0] = -(on_first + on_second);
        share[1] = on_first * p[0];
        share[2] = on_second * p[1];
    }
}
