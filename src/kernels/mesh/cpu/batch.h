#pragma once

// The stencils of a cluster of slots, computed side by side in OpenCL's vectors.

#include "kernels/cpu/eight_atoms.h"
#include "kernels/mesh/place.h"

#define real float8
#include "kernels/mesh/window.h"
#undef real

// A row of a stencil is a vector too.
#if ORDER == 4
#define ROW_WIDTH 4
typedef float4 Row;
#else
#define ROW_WIDTH 8
typedef float8 Row;
#endif
typedef Row __attribute__((aligned(4))) UnalignedRow;

typedef struct {
    float8 weights[3][ORDER], slopes[3][ORDER];
    int first[3][CLUSTER_SIZE];
} Batch;

typedef struct {
    int8 first;
    float8 fraction;
} EightPlaces;

/// As place_of(), along one axis. `turns` is in units of its box vector.
INLINE EightPlaces places_along(float8 turns, Patch patch, int axis) {
    const int points = grid_points(axis);
    const float8 within = turns - floor(turns);
    const float8 u = (within > 0.0f ? within : 0.0f) * (float)points;
    const int8 below = convert_int8(u);
    const int8 point = below < points ? below : points - 1;
    const int8 from_origin = point - patch.origin[axis];
    const EightPlaces places = {from_origin < 0 ? from_origin + points : from_origin,
                                u - convert_float8(point)};
    return places;
}

INLINE void make_batch(Batch* batch, GLOBAL const float4* positions, Cell cell, Patch patch) {
    const EightAtoms atoms = load_eight_atoms(positions);
    const float8 z = atoms.z * cell.inverse.z, y = (atoms.y - z * cell.c.y) * cell.inverse.y;
    const float8 turns[3] = {(atoms.x - z * cell.c.x - y * cell.b.x) * cell.inverse.x, y, z};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const EightPlaces places = places_along(turns[axis], patch, axis);
        vstore8(places.first, 0, batch->first[axis]);
        window_weights(places.fraction, batch->weights[axis], batch->slopes[axis]);
    }
}

INLINE float of_lane(const float8* values, int k, int lane) {
    return ((const float*)values)[k * CLUSTER_SIZE + lane];
}

INLINE Row row_of_lane(const float8* values, int lane) {
    Row row = (Row)(0.0f);
    UNROLL
    for (int i = 0; i < ORDER; ++i) row[i] = of_lane(values, i, lane);
    return row;
}

INLINE Place place_of_lane(const Batch* batch, int lane) {
    const Place place = {{batch->first[0][lane], batch->first[1][lane], batch->first[2][lane]}};
    return place;
}

/// Whether no row or column of the stencil wraps round the grid.
INLINE bool is_unbroken(Place place, Patch patch) {
    return place.first[0] + ROW_WIDTH <= patch.size[0] && place.first[1] + ORDER <= patch.size[1];
}

INLINE GLOBAL float* row_in_plane(GLOBAL float* plane, Place place, Patch patch, int j,
                                  bool unbroken) {
    if (unbroken) return plane + (place.first[1] * patch.row + place.first[0]) + j * patch.row;
    return plane + wrapped_once(place.first[1] + j, 1) * patch.row;
}

INLINE Row read_row(GLOBAL float* plane, Place place, Patch patch, int j, bool unbroken) {
    GLOBAL float* row = row_in_plane(plane, place, patch, j, unbroken);
    if (unbroken) return *(GLOBAL UnalignedRow*)row;
    Row values = (Row)(0.0f);
    UNROLL
    for (int i = 0; i < ORDER; ++i) values[i] = row[wrapped_once(place.first[0] + i, 0)];
    return values;
}

INLINE void add_to_row(GLOBAL float* plane, Place place, Patch patch, int j, bool unbroken,
                       Row terms) {
    GLOBAL float* row = row_in_plane(plane, place, patch, j, unbroken);
    if (unbroken) {
        *(GLOBAL UnalignedRow*)row += terms;
        return;
    }
    UNROLL
    for (int i = 0; i < ORDER; ++i) row[wrapped_once(place.first[0] + i, 0)] += terms[i];
}
