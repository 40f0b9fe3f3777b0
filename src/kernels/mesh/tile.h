#pragma once

// A work-group's copy of part of the grid. At each search atoms are sorted into bricks of grid
// cells. A brick's tile has the points that its atoms touch, even after a drift of MARGIN cells.
//
// The tile is stored in blocks of 4 x 4 x 2 points, one point on each of 32 memory banks. A stencil
// of order 4 has two points on every bank wherever it lies, so if each work-item starts at its own
// bank and all rotate alike, no banks conflict. On an H200 that brings spreading 1.1 million
// atoms from 67 to 55 us.

#include "kernels/mesh/stencil.h"

#define TILE_POINTS (TILE_X * TILE_Y * TILE_Z)
#define BLOCK_BYTES 128

INLINE int brick_cells(int axis) {
    return axis == 0 ? BRICK_X : axis == 1 ? BRICK_Y : BRICK_Z;
}

INLINE int tile_points(int axis) {
    return axis == 0 ? TILE_X : axis == 1 ? TILE_Y : TILE_Z;
}

/// The tile's spare points along an axis are split between its two sides.
INLINE int margin_of(int axis) {
    return (tile_points(axis) - brick_cells(axis) - (ORDER - 1)) / 2 % grid_points(axis);
}

INLINE int brick_of(Place place, Patch patch) {
    int brick = 0;
    UNROLL
    for (int axis = 2; axis >= 0; --axis) {
        const int along =
            wrapped_index(place.first[axis] - margin_of(axis), axis) / brick_cells(axis);
        brick = brick * patch.bricks[axis] + min(along, patch.bricks[axis] - 1);
    }
    return brick;
}

typedef struct {
    int at[3];
} Corner;

INLINE Corner corner_of_tile(Patch patch) {
    const uint brick = group_id(), across = patch.bricks[0], deep = patch.bricks[1];
    Corner corner;
    corner.at[0] = brick % across * BRICK_X;
    corner.at[1] = brick / across % deep * BRICK_Y;
    corner.at[2] = brick / across / deep * BRICK_Z;
    return corner;
}

INLINE int first_in_tile(Place place, Corner corner, int axis) {
    const int point = place.first[axis] - corner.at[axis];
    return point < 0 ? point + grid_points(axis) : point;
}

INLINE bool is_within_tile(Place place, Corner corner) {
    return first_in_tile(place, corner, 0) <= TILE_X - ORDER &&
           first_in_tile(place, corner, 1) <= TILE_Y - ORDER &&
           first_in_tile(place, corner, 2) <= TILE_Z - ORDER;
}

/// A point's offset in the tile, in bytes, which saves a shift at every point.
INLINE int tile_offset(int point, int axis) {
    if (axis == 0) return (point & 3) * 4 + (point >> 2) * BLOCK_BYTES;
    if (axis == 1) return (point & 3) * 16 + (point >> 2) * (TILE_X / 4 * BLOCK_BYTES);
    return (point & 1) * 64 + (point >> 1) * (TILE_X / 4 * TILE_Y / 4 * BLOCK_BYTES);
}

/// Moves each of four values `turn` places down, without indexing registers by a variable.
INLINE void rotate_four(float* v, int turn) {
    const bool one = turn & 1, two = turn & 2;
    const float a = one ? v[1] : v[0], b = one ? v[2] : v[1];
    const float c = one ? v[3] : v[2], d = one ? v[0] : v[3];
    v[0] = two ? c : a;
    v[1] = two ? d : b;
    v[2] = two ? a : c;
    v[3] = two ? b : d;
}

/// With `by_bank`, the order of the points depends on the work-item.
INLINE Taps taps_on_tile(Place place, Corner corner, int axis, bool by_bank) {
    const int first = first_in_tile(place, corner, axis);
    const bool turns = by_bank && ORDER == 4;
    const int turn = ((local_id() >> 2 * axis) - first) & 3;
    Taps taps;
    window_weights(place.fraction[axis], taps.weights, taps.slopes);
    if (turns) {
        rotate_four(taps.weights, turn);
        rotate_four(taps.slopes, turn);
    }
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        taps.offsets[k] = tile_offset(first + (turns ? (k + turn) & 3 : k), axis);
    }
    return taps;
}

// Between the tile and the patch, points move four at a time. A strand is such a run along x in
// every second plane.
#define STRANDS (TILE_X / 4 * TILE_Y * 2)

typedef struct {
    int in_tile;  // in fours
    int x, y, z;  // in the patch
} Strand;

// Runs of 1, 2 and 6 gather 1.1 million atoms in 62, 60 and 67 us on an H200: longer ones fill
// memory sectors but cause bank conflicts.
#define STRAND_RUN 2

/// Neighbouring work-items take STRAND_RUN strands along x, then the others of the same blocks.
INLINE Strand strand_of(uint index, Corner corner) {
    const uint within_block = index / STRAND_RUN % 8;
    const uint block = index / (8 * STRAND_RUN) * STRAND_RUN + index % STRAND_RUN;
    Strand strand;
    strand.in_tile = block * 8 + within_block;
    strand.x = (corner.at[0] + block % (TILE_X / 4) * 4) % GRID_X;
    strand.y = (corner.at[1] + block / (TILE_X / 4) * 4 + within_block % 4) % GRID_Y;
    strand.z = (corner.at[2] + within_block / 4) % GRID_Z;
    return strand;
}

/// Where the strand's row starts in the patch, or -1 beyond its edge.
INLINE int row_of_strand(Strand strand, int step, Patch patch) {
    const int z = wrapped_index(strand.z + 2 * step % GRID_Z, 2);
    if (!WHOLE_GRID && (z >= patch.size[2] || strand.y >= patch.size[1])) return -1;
    return (z * patch.size[1] + strand.y) * patch.row;
}

/// Vector moves need this: otherwise four points may wrap round the grid, or be misaligned.
#define MOVES_VECTORS (GRID_X % 4 == 0)
