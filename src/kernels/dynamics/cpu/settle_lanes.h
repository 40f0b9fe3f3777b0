#pragma once

// SETTLE with a water in each lane. After it, no formula can be included for single values.

#include "kernels/box.h"
#include "kernels/cpu/lanes.h"

INLINE Lanes3 make_lanes3(Lanes x, Lanes y, Lanes z) {
    const Lanes3 vector = {x, y, z};
    return vector;
}

INLINE Lanes dot_of_lanes(Lanes3 a, Lanes3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Lanes3 cross_of_lanes(Lanes3 a, Lanes3 b) {
    return make_lanes3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/// As nearest_image().
INLINE Lanes3 nearest_images(Cell cell, Lanes3 d) {
    const Lanes along_c = rint(d.z * cell.images_per_z);
    const Lanes y = d.y - along_c * cell.c.y, along_b = rint(y * cell.inverse.y);
    const Lanes x = d.x - along_c * cell.c.x - along_b * cell.b.x;
    return make_lanes3(x - rint(x * cell.inverse.x) * cell.a.x, y - along_b * cell.b.y,
                       d.z - along_c * cell.c.z);
}

#undef make_real3
#undef dot
#undef cross
#undef fast_rsqrt
#define real Lanes
#define real3 Lanes3
#define make_real3 make_lanes3
#define dot dot_of_lanes
#define cross cross_of_lanes
// An estimate with one step of Newton's method is always too small, which would bias the lengths.
#define fast_rsqrt(x) (1.0f / sqrt(x))
typedef IntLanes Solved;
#include "kernels/formulas/settle.h"
