#pragma once

// Where an atom lies on the grid.

#include "kernels/force_array.h"
#include "kernels/mesh/patch_layout.h"
#include "kernels/mesh/reciprocal_cell.h"

INLINE int grid_points(int axis) {
    return axis == 0 ? GRID_X : axis == 1 ? GRID_Y : GRID_Z;
}

/// Wraps an index that is less than one period above the grid.
INLINE int wrapped_once(int index, int axis) {
    return index >= grid_points(axis) ? index - grid_points(axis) : index;
}

/// Wraps an index that is less than one period above or below the grid.
INLINE int wrapped_index(int index, int axis) {
    return index < 0 ? index + grid_points(axis) : wrapped_once(index, axis);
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

/// An atom's charge, or its root of C6 on the LJ-PME grid; zero for padding. A perturbed atom's
/// charge is not beside its position.
INLINE float strength_of(int slot, float4 position, GLOBAL const AtomInfo* atom_info,
                         GLOBAL const float* dispersion_charges) {
    if (!DISPERSION && !(HAS_PERTURBED_ATOMS && position.w == 0.0f)) return position.w;
    if (atom_info[slot].atom == NO_ATOM) return 0.0f;
    return dispersion_charges[atom_info[slot].template_atom];
}

typedef struct {
    int first[3];  // the stencil's first grid point, counted from the patch's origin
    float fraction[3];
} Place;

/// An atom's grid cell and fractions. Safe for any position, even NaN.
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

INLINE float3 force_from(float3 gradient, float strength, Cell cell) {
    return -strength * combine(reciprocal_of(cell), gradient.x * (float)GRID_X,
                               gradient.y * (float)GRID_Y, gradient.z * (float)GRID_Z);
}

/// Marks occupied grid cells, from which the host chooses the next patch. Never clears a mark.
KERNEL(128)
void mark_cells(GLOBAL const float4* RESTRICT positions, GLOBAL const AtomInfo* RESTRICT atom_info,
                GLOBAL const float* RESTRICT dispersion_charges,
                GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                GLOBAL int* marks, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    if (strength_of(slot, positions[slot], atom_info, dispersion_charges) == 0.0f) return;
    const Patch patch = load_patch(patch_record);
    const Place place = place_of(positions[slot], load_cell(box), patch);
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        GLOBAL int* mark = marks + wrapped_index(place.first[axis] + patch.origin[axis], axis);
        if (*mark == 0) atomic_or_int(mark, 1);  // a thousand atoms share a mark
        marks += grid_points(axis);
    }
}
