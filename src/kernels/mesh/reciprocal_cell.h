#pragma once

#include "kernels/box.h"

/// The gradients of the three fractional coordinates.
typedef struct {
    float3 a, b, c;
} ReciprocalCell;

INLINE ReciprocalCell reciprocal_of(Cell cell) {
    ReciprocalCell reciprocal;
    reciprocal.c = make_float3(0.0f, 0.0f, cell.inverse.z);
    reciprocal.b = cell.inverse.y * make_float3(0.0f, 1.0f, -cell.c.y * cell.inverse.z);
    reciprocal.a =
        cell.inverse.x * make_float3(1.0f, -cell.b.x * cell.inverse.y,
                                     -cell.c.x * cell.inverse.z - cell.b.x * reciprocal.b.z);
    return reciprocal;
}

INLINE float3 combine(ReciprocalCell reciprocal, float along_a, float along_b, float along_c) {
    return make_float3(
        along_a * reciprocal.a.x, along_a * reciprocal.a.y + along_b * reciprocal.b.y,
        along_a * reciprocal.a.z + along_b * reciprocal.b.z + along_c * reciprocal.c.z);
}
