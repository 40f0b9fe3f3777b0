// Spreading and gathering on a GPU: a work-group for each brick, a work-item for each atom. The
// few atoms that have drifted off their brick's tile go straight to the grid.

#include "kernels/mesh/tile.h"

#define SCAN_THREADS 256

/// Gives each atom with a nonzero charge (or C6) its brick, and its index within the brick.
KERNEL(128)
void count_bricks(GLOBAL const float4* RESTRICT positions,
                  GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const float* RESTRICT dispersion_charges,
                  GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                  GLOBAL int* RESTRICT counts, GLOBAL int2* RESTRICT seats, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    int2 seat = make_int2(-1, 0);
    if (strength_of(slot, positions[slot], atom_info, dispersion_charges) != 0.0f) {
        const Patch patch = load_patch(patch_record);
        seat.x = brick_of(place_of(positions[slot], load_cell(box), patch), patch);
        seat.y = atomic_add_int(&counts[seat.x * COUNT_STRIDE], 1);
    }
    seats[slot] = seat;
}

/// A prefix sum of the bricks' counts, in one work-group. Clears the counts.
KERNEL(SCAN_THREADS)
void start_bricks(GLOBAL int* RESTRICT counts, GLOBAL int* RESTRICT starts) {
    SHARED int totals[SCAN_THREADS];
    const int bricks = BRICKS_X * BRICKS_Y * BRICKS_Z;
    const int share = (bricks + SCAN_THREADS - 1) / SCAN_THREADS;
    const int begin = local_id() * share, end = min(begin + share, bricks);
    int total = 0;
    for (int brick = begin; brick < end; ++brick) total += counts[brick * COUNT_STRIDE];
    totals[local_id()] = total;
    group_barrier();

    int start = 0;
    for (int other = 0; other < local_id(); ++other) start += totals[other];
    for (int brick = begin; brick < end; ++brick) {
        start += counts[brick * COUNT_STRIDE];
        starts[brick + 1] = start;
        counts[brick * COUNT_STRIDE] = 0;
    }
}

KERNEL(128)
void fill_bricks(GLOBAL const int2* RESTRICT seats, GLOBAL const int* RESTRICT starts,
                 GLOBAL int* RESTRICT members, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    const int2 seat = seats[slot];
    if (seat.x >= 0) members[starts[seat.x] + seat.y] = slot;
}

typedef struct {
    int slot;
    float4 position;
} Member;

INLINE Member load_member(int index, int end, GLOBAL const int* members,
                          GLOBAL const float4* positions) {
    Member member;
    member.slot = members[min(index, end - 1)];
    member.position = positions[member.slot];
    return member;
}

/// The nearest integer to a product below 2^22. Adding 1.5 x 2^23 leaves it in the low bits, and
/// is several times as fast as a conversion.
INLINE int rounded_product(float a, float b) {
    return as_int(fma(a, b, 12582912.0f)) - as_int(12582912.0f);
}

INLINE void add_to_grid(GLOBAL float* point, int units, float fixed_point_unit) {
    if (FIXED_POINT_GRID) {
        atomic_add_int((GLOBAL int*)point, units);
    } else {
        atomic_add_float(point, (float)units * fixed_point_unit);
    }
}

/// Spreads one atom onto a tile in local memory, or else the grid. Both get the same integers.
INLINE void spread_atom(Taps x, Taps y, Taps z, float units, bool is_local, LOCAL uchar* tile,
                        GLOBAL float* grid, float fixed_point_unit) {
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            float of_row = units * z.weights[k] * y.weights[j];
            finish_here(of_row);
            finish_here(y.offsets[j]);
            const int row = z.offsets[k] + y.offsets[j];
            UNROLL
            for (int i = 0; i < ORDER; ++i) {
                const int term = rounded_product(of_row, x.weights[i]);
                if (is_local) {
                    local_atomic_add_int((LOCAL int*)(tile + row + x.offsets[i]), term);
                } else {
                    add_to_grid(grid + row + x.offsets[i], term, fixed_point_unit);
                }
            }
        }
    }
}

INLINE void flush_strand(LOCAL const int4* tile, Strand strand, Patch patch, GLOBAL float* grid,
                         float fixed_point_unit) {
    UNROLL
    for (int step = 0; step < TILE_Z / 2; ++step) {
        const int4 run = tile[strand.in_tile + step * STRANDS];
        const int row = row_of_strand(strand, step, patch);
        if ((run.x | run.y | run.z | run.w) == 0) continue;
        atomic_add_float4((GLOBAL float4*)(grid + row + strand.x),
                          fixed_point_unit * make_float4(run.x, run.y, run.z, run.w));
    }
}

/// Where four points cannot be added at once, four neighbouring work-items share a strand. On an
/// H100 that brings spreading 23,536 atoms in fixed point from 6.8 to 4.5 us.
INLINE void flush_quarter_strand(LOCAL const int* tile, Strand strand, int quarter, Patch patch,
                                 GLOBAL float* grid, float fixed_point_unit) {
    const int x = wrapped_index(strand.x + quarter, 0);
    UNROLL
    for (int step = 0; step < TILE_Z / 2; ++step) {
        const int units = tile[4 * (strand.in_tile + step * STRANDS) + quarter];
        if (units != 0)
            add_to_grid(grid + row_of_strand(strand, step, patch) + x, units, fixed_point_unit);
    }
}

INLINE void flush_tile(LOCAL const int4* tile, Corner corner, Patch patch, GLOBAL float* grid,
                       float fixed_point_unit) {
    if (MOVES_VECTORS && !FIXED_POINT_GRID) {
        for (int index = local_id(); index < STRANDS; index += BRICK_THREADS)
            flush_strand(tile, strand_of(index, corner), patch, grid, fixed_point_unit);
    } else {
        for (int index = local_id(); index < 4 * STRANDS; index += BRICK_THREADS)
            flush_quarter_strand((LOCAL const int*)tile, strand_of(index / 4, corner), index % 4,
                                 patch, grid, fixed_point_unit);
    }
}

/// Only atoms within the patch reach the tile, so its points beyond the patch stay zero.
JOINABLE
KERNEL_RESIDENT(BRICK_THREADS, BRICK_GROUPS)
void spread_bricks(GLOBAL const float4* RESTRICT positions,
                   GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const float* RESTRICT dispersion_charges,
                   GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                   GLOBAL float* RESTRICT grid, GLOBAL Status* status,
                   GLOBAL const int* RESTRICT starts, GLOBAL const int* RESTRICT members,
                   float fixed_point_unit) {
    SHARED int4 tile[TILE_POINTS / 4];
    const int begin = starts[group_id()], end = starts[group_id() + 1];
    if (begin == end) return;
    Member next = load_member(begin + local_id(), end, members, positions);
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const Corner corner = corner_of_tile(patch);
    for (int run = local_id(); run < TILE_POINTS / 4; run += BRICK_THREADS) {
        tile[run] = make_int4(0, 0, 0, 0);
    }
    group_barrier();

    const float per_unit = 1.0f / fixed_point_unit;
    for (int index = begin + local_id(); index < end; index += BRICK_THREADS) {
        const Member member = next;
        next = load_member(index + BRICK_THREADS, end, members, positions);
        const Place place = place_of(member.position, cell, patch);
        const float units =
            per_unit * strength_of(member.slot, member.position, atom_info, dispersion_charges);
        if (!is_within_patch(place, patch)) {
            atomic_or_int(&status->has_left_patch, 1);
        } else if (is_within_tile(place, corner)) {
            spread_atom(taps_on_tile(place, corner, 0, true), taps_on_tile(place, corner, 1, true),
                        taps_on_tile(place, corner, 2, true), units, true, (LOCAL uchar*)tile, grid,
                        fixed_point_unit);
        } else {
            spread_atom(taps_on_patch(place, patch, 0), taps_on_patch(place, patch, 1),
                        taps_on_patch(place, patch, 2), units, false, 0, grid, fixed_point_unit);
        }
    }
    group_barrier();

    flush_tile(tile, corner, patch, grid, fixed_point_unit);
}

INLINE void fetch_strand(LOCAL float4* tile, Strand strand, Patch patch,
                         GLOBAL const float* potential) {
    UNROLL
    for (int step = 0; step < TILE_Z / 2; ++step) {
        const int row = row_of_strand(strand, step, patch);
        if (!WHOLE_GRID && row < 0) continue;
        float4 run;
        if (MOVES_VECTORS) {
            run = *(GLOBAL const float4*)(potential + row + min(strand.x, patch.row - 4));
        } else {
            float values[4];
            UNROLL
            for (int i = 0; i < 4; ++i) {
                values[i] = potential[row + min(wrapped_index(strand.x + i, 0), patch.row - 1)];
            }
            run = make_float4(values[0], values[1], values[2], values[3]);
        }
        tile[strand.in_tile + step * STRANDS] = run;
    }
}

JOINABLE
KERNEL_RESIDENT(BRICK_THREADS, BRICK_GROUPS)
void gather_bricks(GLOBAL const float4* RESTRICT positions,
                   GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const float* RESTRICT dispersion_charges,
                   GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                   GLOBAL const float* RESTRICT potential, GLOBAL Force* forces,
                   GLOBAL const int* RESTRICT starts, GLOBAL const int* RESTRICT members) {
    SHARED float4 tile[TILE_POINTS / 4];
    const int begin = starts[group_id()], end = starts[group_id() + 1];
    if (begin == end) return;
    Member next = load_member(begin + local_id(), end, members, positions);
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const Corner corner = corner_of_tile(patch);
    for (int index = local_id(); index < STRANDS; index += BRICK_THREADS) {
        fetch_strand(tile, strand_of(index, corner), patch, potential);
    }
    group_barrier();

    // Which work-item gets an atom depends on the order of atomics, so its sum must not.
    const bool by_bank = !DETERMINISTIC;
    for (int index = begin + local_id(); index < end; index += BRICK_THREADS) {
        const Member member = next;
        next = load_member(index + BRICK_THREADS, end, members, positions);
        const Place place = place_of(member.position, cell, patch);
        if (!is_within_patch(place, patch)) continue;
        const float3 gradient =
            is_within_tile(place, corner)
                ? interpolate_gradient(taps_on_tile(place, corner, 0, by_bank),
                                       taps_on_tile(place, corner, 1, by_bank),
                                       taps_on_tile(place, corner, 2, by_bank), true,
                                       (LOCAL const uchar*)tile, potential)
                : gradient_on_patch(place, patch, potential);
        const float strength =
            strength_of(member.slot, member.position, atom_info, dispersion_charges);
        add_force(forces, member.slot, force_from(gradient, strength, cell));
    }
}
