// The periodic box on the device.
#pragma once

#include "kernels/layout.h"

/// Between walls the mesh's kernels see a cell whose third vector is so many times the box's.
#ifndef CELL_STRETCH
#define CELL_STRETCH 1.0f
#endif

/// A copy of the box in registers.
typedef struct {
    float3 a, b, c, inverse;
    float images_per_z;  // 1 / c.z, or zero between walls
} Cell;

INLINE Cell load_cell(GLOBAL const DeviceBox* box) {
    Cell cell;
    cell.a = xyz(box->a);
    cell.b = xyz(box->b);
    const float4 c = box->c;
    cell.c = CELL_STRETCH * xyz(c);
    cell.inverse = xyz(box->inverse);
    cell.inverse.z /= CELL_STRETCH;
    cell.images_per_z = c.w;
    return cell;
}

INLINE bool is_periodic_in_z(Cell cell) {
    return cell.images_per_z != 0.0f;
}

/// As Box::period_c().
INLINE float3 period_c(Cell cell) {
    return is_periodic_in_z(cell) ? cell.c : make_float3(0.0f, 0.0f, 1e9f);
}

/// Right for separations shorter than half the smallest diagonal element.
INLINE float3 nearest_image(Cell cell, float3 separation) {
    float3 d = separation - rint(separation.z * cell.images_per_z) * cell.c;
    const float along_b = rint(d.y * cell.inverse.y);
    d.y -= along_b * cell.b.y;
    d.x -= along_b * cell.b.x;
    d.x -= rint(d.x * cell.inverse.x) * cell.a.x;
    return d;
}

/// Coordinates in units of the box vectors; not wrapped.
INLINE float3 fractional(Cell cell, float3 position) {
    const float z = position.z * cell.inverse.z;
    const float y = (position.y - z * cell.c.y) * cell.inverse.y;
    return make_float3((position.x - z * cell.c.x - y * cell.b.x) * cell.inverse.x, y, z);
}

/// Moves a position by whole box vectors, free of the rounding that its distance from `other` has.
INLINE float3 image_near(Cell cell, float3 position, float3 other) {
    const float3 separation = position - other;
    const float3 boxes = fractional(cell, separation - nearest_image(cell, separation));
    return position - (rint(boxes.x) * cell.a + rint(boxes.y) * cell.b + rint(boxes.z) * cell.c);
}

INLINE int image_index(int along_a, int along_b, int along_c) {
    return (along_c * (2 * IMAGES_Y + 1) + along_b + IMAGES_Y) * (2 * IMAGES_X + 1) + along_a +
           IMAGES_X;
}

/// The only way to change the box, since it keeps the derived values in step.
INLINE void store_box(GLOBAL DeviceBox* box, float3 a, float3 b, float3 c) {
    box->a = with_w(a, 0.0f);
    box->b = with_w(b, 0.0f);
    box->c = with_w(c, box->c.w != 0.0f ? 1.0f / c.z : 0.0f);
    box->inverse = make_float4(1.0f / a.x, 1.0f / b.y, 1.0f / c.z, 1.0f / (a.x * b.y * c.z));
    for (int k = 0; k <= 1; ++k) {
        for (int j = -IMAGES_Y; j <= IMAGES_Y; ++j) {
            for (int i = -IMAGES_X; i <= IMAGES_X; ++i) {
                const float3 shift = (float)i * a + (float)j * b + (float)k * c;
                box->image_shifts[image_index(i, j, k)] = with_w(shift, 0.0f);
            }
        }
    }
}
