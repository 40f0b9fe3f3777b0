#pragma once

// Which grid points an atom touches, and with what weights.

#include "kernels/force_array.h"
#include "kernels/formulas/bspline.h"
#include "kernels/mesh/patch_layout.h"
#include "kernels/mesh/reciprocal_cell.h"

INLINE int grid_points(int axis) {
    return axis == 0 ? GRID_X : axis == 1 ? GRID_Y : GRID_Z;
}

/// For an index less than one period outside the grid.
INLINE int wrapped_index(int index, int axis) {
    if (index < 0) return index + grid_points(axis);
    return index >= grid_points(axis) ? index - grid_points(axis) : index;
}

/// On a single rank the patch is the whole grid, and the compiler knows it.
INLINE Patch load_patch(GLOBAL const Patch* patch) {
    if (!WHOLE_GRID) return *patch;
    const Patch whole = {
        {0, 0, 0}, {GRID_X, GRID_Y, GRID_Z}, {BRICKS_X, BRICKS_Y, BRICKS_Z}, 2 * PITCH};
    return whole;
}

INLINE int patch_step(Patch patch, int axis) {
    return axis == 0 ? 1 : axis == 1 ? patch.row : patch.row * patch.size[1];
}

/// What an atom puts on this grid. It is zero for padding.
INLINE float strength_of(int slot, float4 position, GLOBAL const Identity* identities,
                         GLOBAL const float* dispersion_charges) {
    if (!DISPERSION) return position.w;
    if (identities[slot].atom == NO_ATOM) return 0.0f;
    return dispersion_charges[identities[slot].template_atom];
}

typedef struct {
    int first[3];  // of the points that the atom touches, counted from the patch's origin
    float fraction[3];
} Place;

/// Any position has a place, even one that is not finite.
INLINE Place place_of(float4 position, Cell cell, Patch patch) {
    const float3 along = fractional(cell, xyz(position));
    const float turns[3] = {along.x, along.y, along.z};
    Place place;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float u = fmax(turns[axis] - floor(turns[axis]), 0.0f) * (float)grid_points(axis);
        const int point = min((int)u, grid_points(axis) - 1);
        place.fraction[axis] = u - (float)point;
        place.first[axis] = WHOLE_GRID ? point : wrapped_index(point - patch.origin[axis], axis);
    }
    return place;
}

INLINE bool is_within_patch(Place place, Patch patch) {
    bool within = true;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        within = within && (patch.size[axis] == grid_points(axis) ||
                            place.first[axis] + ORDER <= patch.size[axis]);
    }
    return within;
}

/// The points along one axis.
typedef struct {
    float weights[ORDER];
    float slopes[ORDER];
    int offsets[ORDER];
} Taps;

INLINE Taps taps_on_patch(Place place, Patch patch, int axis) {
    Taps taps;
    bspline_weights(ORDER, place.fraction[axis], taps.weights, taps.slopes);
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        const int point = place.first[axis] + k;
        taps.offsets[k] = (point < grid_points(axis) ? point : point - grid_points(axis)) *
                          patch_step(patch, axis);
    }
    return taps;
}

/// The potential's gradient in grid units, from values in local memory or else in global memory.
INLINE float3 interpolate_gradient(Taps x, Taps y, Taps z, bool is_local, LOCAL const float* tile,
                                   GLOBAL const float* potential) {
    float3 gradient = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        float value = 0.0f, along_x = 0.0f, along_y = 0.0f;
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            float row_value = 0.0f, row_slope = 0.0f;
            UNROLL
            for (int i = 0; i < ORDER; ++i) {
                const int offset = z.offsets[k] + y.offsets[j] + x.offsets[i];
                const float at_point = is_local ? tile[offset] : potential[offset];
                row_value += x.weights[i] * at_point;
                row_slope += x.slopes[i] * at_point;
            }
            value += y.weights[j] * row_value;
            along_x += y.weights[j] * row_slope;
            along_y += y.slopes[j] * row_value;
        }
        gradient +=
            make_float3(z.weights[k] * along_x, z.weights[k] * along_y, z.slopes[k] * value);
    }
    return gradient;
}

INLINE float3 gradient_on_patch(Place place, Patch patch, GLOBAL const float* potential) {
    return interpolate_gradient(taps_on_patch(place, patch, 0), taps_on_patch(place, patch, 1),
                                taps_on_patch(place, patch, 2), false, 0, potential);
}

INLINE float3 force_from(float3 gradient, float strength, Cell cell) {
    return -strength * combine(reciprocal_of(cell), gradient.x * (float)GRID_X,
                               gradient.y * (float)GRID_Y, gradient.z * (float)GRID_Z);
}

/// Shows the host where the next patch must lie. A mark is only ever set.
KERNEL(128)
void mark_cells(GLOBAL const float4* RESTRICT positions, GLOBAL const Identity* RESTRICT identities,
                GLOBAL const float* RESTRICT dispersion_charges,
                GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                GLOBAL int* marks, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    if (strength_of(slot, positions[slot], identities, dispersion_charges) == 0.0f) return;
    const Patch patch = load_patch(patch_record);
    const Place place = place_of(positions[slot], load_cell(box), patch);
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        atomic_or_int(&marks[wrapped_index(place.first[axis] + patch.origin[axis], axis)], 1);
        marks += grid_points(axis);
    }
}
