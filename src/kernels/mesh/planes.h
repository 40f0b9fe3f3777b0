#pragma once

// The part of the transform that stays within planes of constant z: all of x, and y up to its last
// stage. A work-group takes the Y_FIRST rows of one butterfly along y. Two real rows are
// transformed as one complex row and then told apart by their symmetry.

#include "kernels/mesh/scalar_butterflies.h"

#define ROW_PAIRS ((Y_FIRST + 1) / 2)
#define ROW_GAP (GRID_Y / Y_FIRST)  // also the work-groups per plane

// An odd distance between the last stage's butterflies keeps them on different banks.
#define PADDED(x) ((x) / X_LAST * (X_LAST | 1) + (x) % X_LAST)
#define TILE_ROW PADDED(GRID_X)

/// Where frequency k lies in a transformed row of the tile.
INLINE int place_of_frequency(int k) {
    const int butterfly = k % X_FIRST * X_MIDDLE + k / X_FIRST % X_MIDDLE;
    return butterfly * (X_LAST | 1) + k / (X_FIRST * X_MIDDLE);
}

/// The group's first row, in complex numbers from the start of the grid.
INLINE int first_row_offset() {
    return (group_id() / ROW_GAP * GRID_Y + group_id() % ROW_GAP) * PITCH;
}

INLINE void start_rows(LOCAL float2* tile, GLOBAL const float* rows, float fixed_point_unit,
                       GLOBAL const float2* twiddles) {
    const Stage stage = X_STAGE(0);
    for (uint item = local_id(); item < ROW_PAIRS * butterflies_in(stage); item += ROW_THREADS) {
        const int pair = item / butterflies_in(stage), x = item % butterflies_in(stage);
        GLOBAL const float* upper = rows + pair * 4 * ROW_GAP * PITCH + x;
        GLOBAL const float* lower = upper + 2 * ROW_GAP * PITCH;
        const bool has_lower = Y_FIRST % 2 == 0 || 2 * pair + 1 < Y_FIRST;
        float2 v[LARGEST_RADIX];
        UNROLL_RADIX
        for (int i = 0; i < X_FIRST; ++i) {
            const int step = i * stride_of(stage);
            v[i] = make_float2(upper[step], has_lower ? lower[step] : 0.0f);
            if (FIXED_POINT_GRID) {
                v[i] = fixed_point_unit * make_float2(as_int(v[i].x), as_int(v[i].y));
            }
        }
        run_butterfly(v, stage, x, FORWARD, twiddles);
        write_local(v, stage, tile + pair * TILE_ROW + PADDED(x), PADDED(stride_of(stage)));
    }
    group_barrier();
}

INLINE void finish_rows(LOCAL const float2* tile, GLOBAL float* rows,
                        GLOBAL const float2* twiddles) {
    const Stage stage = X_STAGE(0);
    for (uint item = local_id(); item < ROW_PAIRS * butterflies_in(stage); item += ROW_THREADS) {
        const int pair = item / butterflies_in(stage), x = item % butterflies_in(stage);
        GLOBAL float* upper = rows + pair * 4 * ROW_GAP * PITCH + x;
        GLOBAL float* lower = upper + 2 * ROW_GAP * PITCH;
        const bool has_lower = Y_FIRST % 2 == 0 || 2 * pair + 1 < Y_FIRST;
        float2 v[LARGEST_RADIX];
        read_local(v, stage, tile + pair * TILE_ROW + PADDED(x), PADDED(stride_of(stage)));
        run_butterfly(v, stage, x, BACKWARD, twiddles);
        UNROLL_RADIX
        for (int i = 0; i < X_FIRST; ++i) {
            upper[i * stride_of(stage)] = v[i].x;
            if (has_lower) lower[i * stride_of(stage)] = v[i].y;
        }
    }
}

INLINE void run_row_stage(LOCAL float2* tile, Stage stage, bool forward,
                          GLOBAL const float2* twiddles) {
    if (stage.radix == 1) return;
    for (uint item = local_id(); item < ROW_PAIRS * butterflies_in(stage); item += ROW_THREADS) {
        const int pair = item / butterflies_in(stage), butterfly = item % butterflies_in(stage);
        const uint x = first_point(stage, butterfly);
        LOCAL float2* points = tile + pair * TILE_ROW + PADDED(x);
        float2 v[LARGEST_RADIX];
        read_local(v, stage, points, PADDED(stride_of(stage)));
        run_butterfly(v, stage, butterfly, forward, twiddles);
        write_local(v, stage, points, PADDED(stride_of(stage)));
    }
    group_barrier();
}

INLINE void clear_rows(GLOBAL float4* rows) {
    const int runs = PITCH / 2;
    for (uint item = local_id(); item < Y_FIRST * runs; item += ROW_THREADS) {
        rows[item / runs * ROW_GAP * runs + item % runs] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    }
}

/// The forward FFT, in place. The spectrum comes out doubled, which the solve allows for.
KERNEL_RESIDENT(ROW_THREADS, ROW_GROUPS)
void forward_rows(GLOBAL float* grid, GLOBAL const float2* RESTRICT twiddles,
                  float fixed_point_unit) {
    SHARED float2 tile[ROW_PAIRS * TILE_ROW];
    GLOBAL float2* spectrum = (GLOBAL float2*)grid + first_row_offset();
    start_rows(tile, (GLOBAL const float*)spectrum, fixed_point_unit, twiddles);
    run_row_stage(tile, X_STAGE(1), FORWARD, twiddles);
    run_row_stage(tile, X_STAGE(2), FORWARD, twiddles);

    for (int k = local_id(); k <= GRID_X / 2; k += ROW_THREADS) {
        const int place = place_of_frequency(k);
        const int mirror = place_of_frequency(k == 0 ? 0 : GRID_X - k);
        float2 v[LARGEST_RADIX + 1];
        UNROLL_RADIX
        for (int pair = 0; pair < ROW_PAIRS; ++pair) {
            const float2 a = tile[pair * TILE_ROW + place], b = tile[pair * TILE_ROW + mirror];
            v[2 * pair] = make_float2(a.x + b.x, a.y - b.y);
            v[2 * pair + 1] = make_float2(a.y + b.y, b.x - a.x);
        }
        run_butterfly(v, Y_STAGE(0), group_id() % ROW_GAP, FORWARD, twiddles);
        write_global(v, Y_STAGE(0), spectrum + k, ROW_GAP * PITCH);
    }
}

/// The inverse FFT: in place, or with `clears` into `potential`, zeroing the grid for spreading.
KERNEL_RESIDENT(ROW_THREADS, ROW_GROUPS)
void backward_rows(GLOBAL float* grid, GLOBAL float* potential,
                   GLOBAL const float2* RESTRICT twiddles, int clears) {
    SHARED float2 tile[ROW_PAIRS * TILE_ROW];
    GLOBAL float2* spectrum = (GLOBAL float2*)grid + first_row_offset();

    for (int k = local_id(); k <= GRID_X / 2; k += ROW_THREADS) {
        float2 v[LARGEST_RADIX + 1];
        read_global(v, Y_STAGE(0), spectrum + k, ROW_GAP * PITCH);
        run_butterfly(v, Y_STAGE(0), group_id() % ROW_GAP, BACKWARD, twiddles);
        v[Y_FIRST] = make_float2(0.0f, 0.0f);

        const bool is_own_mirror = k == 0 || 2 * k == GRID_X;
        const int place = place_of_frequency(k);
        const int mirror = place_of_frequency(k == 0 ? 0 : GRID_X - k);
        UNROLL_RADIX
        for (int pair = 0; pair < ROW_PAIRS; ++pair) {
            float2 a = v[2 * pair], b = v[2 * pair + 1];
            if (is_own_mirror) a.y = b.y = 0.0f;
            tile[pair * TILE_ROW + place] = make_float2(a.x - b.y, a.y + b.x);
            tile[pair * TILE_ROW + mirror] = make_float2(a.x + b.y, b.x - a.y);
        }
    }
    group_barrier();

    if (clears) clear_rows((GLOBAL float4*)spectrum);
    run_row_stage(tile, X_STAGE(2), BACKWARD, twiddles);
    run_row_stage(tile, X_STAGE(1), BACKWARD, twiddles);
    finish_rows(tile, potential + 2 * first_row_offset(), twiddles);
}

/// The middle stage along y, for a grid so large that the first and the last do not cover it.
INLINE void run_middle_of_y(GLOBAL float2* spectrum, int planes, bool forward,
                            GLOBAL const float2* twiddles) {
    const Stage stage = Y_STAGE(1);
    const int k = global_id() % PITCH, line = global_id() / PITCH;
    const int butterfly = line % butterflies_in(stage), z = line / butterflies_in(stage);
    if (Y_MIDDLE == 1 || z >= planes) return;
    GLOBAL float2* points = spectrum + (z * GRID_Y + first_point(stage, butterfly)) * PITCH + k;
    float2 v[LARGEST_RADIX];
    read_global(v, stage, points, Y_LAST * PITCH);
    run_butterfly(v, stage, butterfly, forward, twiddles);
    write_global(v, stage, points, Y_LAST * PITCH);
}

KERNEL(128)
void forward_middle(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles,
                    int planes) {
    run_middle_of_y((GLOBAL float2*)grid, planes, FORWARD, twiddles);
}

KERNEL(128)
void backward_middle(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles,
                     int planes) {
    run_middle_of_y((GLOBAL float2*)grid, planes, BACKWARD, twiddles);
}
