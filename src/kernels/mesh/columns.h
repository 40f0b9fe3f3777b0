#pragma once

// The middle of the convolution: the last FFT stage along y, all of z, the solve, and their
// inverses. A work-group takes COLUMNS neighbouring x frequencies, Y_LAST rows and every plane.

#include "kernels/mesh/scalar_butterflies.h"
#include "kernels/mesh/solve.h"

#define GROUPS_ALONG_X ((GRID_X / 2 + COLUMNS) / COLUMNS)
#define LINES (COLUMNS * Y_LAST)

// The tile is indexed by row, plane and column. An odd length keeps rows on different banks.
#define TILE_SHEET (COLUMNS * (GRID_Z | 1))

typedef struct {
    LOCAL float2* tile;
    GLOBAL const float2* twiddles;
    GLOBAL const float2* modes;
    int threads;
    int first_column;
    int first_row;  // in the whole grid
} Columns;

INLINE bool holds_frequency(Columns columns, int column) {
    return columns.first_column + column <= GRID_X / 2;
}

INLINE void run_last_of_y(Columns columns, GLOBAL float2* corner, int plane_step, bool forward) {
    const Stage stage = Y_STAGE(2);
    for (uint item = local_id(); item < COLUMNS * GRID_Z; item += columns.threads) {
        const int column = item % COLUMNS, z = item / COLUMNS;
        if (!holds_frequency(columns, column)) continue;
        GLOBAL float2* points = corner + z * plane_step + column;
        float2 v[LARGEST_RADIX];
        if (forward) {
            read_global(v, stage, points, PITCH);
            transform_butterfly(v, stage);
            write_local(v, stage, columns.tile + item, TILE_SHEET);
        } else {
            read_local(v, stage, columns.tile + item, TILE_SHEET);
            transform_butterfly(v, stage);
            write_global(v, stage, points, PITCH);
        }
    }
}

INLINE LOCAL float2* butterfly_in_tile(Columns columns, Stage stage, uint item) {
    return columns.tile + item % LINES / COLUMNS * TILE_SHEET +
           first_point(stage, item / LINES) * COLUMNS + item % COLUMNS;
}

INLINE void run_column_stage(Columns columns, Stage stage, bool forward) {
    if (stage.radix == 1) return;
    for (uint item = local_id(); item < LINES * butterflies_in(stage); item += columns.threads) {
        if (!holds_frequency(columns, item % COLUMNS)) continue;
        LOCAL float2* points = butterfly_in_tile(columns, stage, item);
        float2 v[LARGEST_RADIX];
        read_local(v, stage, points, stride_of(stage) * COLUMNS);
        run_butterfly(v, stage, item / LINES, forward, columns.twiddles);
        write_local(v, stage, points, stride_of(stage) * COLUMNS);
    }
    group_barrier();
}

INLINE void solve_within_last_stage(Columns columns, Solver* solver, bool with_sums) {
    const Stage stage = Z_STAGE(2);
    for (uint item = local_id(); item < LINES * butterflies_in(stage); item += columns.threads) {
        if (!holds_frequency(columns, item % COLUMNS)) continue;
        const float2 x_mode = columns.modes[columns.first_column + item % COLUMNS];
        const float2 y_mode = columns.modes[PITCH + columns.first_row + item % LINES / COLUMNS];
        GLOBAL const float2* z_modes = columns.modes + PITCH + GRID_Y + item / LINES * Z_LAST;
        LOCAL float2* points = butterfly_in_tile(columns, stage, item);
        float2 v[LARGEST_RADIX];
        read_local(v, stage, points, COLUMNS);
        transform_butterfly(v, stage);
        UNROLL_RADIX
        for (int i = 0; i < Z_LAST; ++i) {
            // The butterfly's outputs are the leading digit of the frequency.
            const bool z_may_be_unsigned = i == 0 || i == Z_LAST / 2;
            const float factor =
                solve_mode(solver, v[i], x_mode, y_mode, z_modes[i], z_may_be_unsigned, with_sums);
            v[i] = make_float2(factor * v[i].x, -factor * v[i].y);
        }
        transform_butterfly(v, stage);
        write_local(v, stage, points, COLUMNS);
    }
    group_barrier();
}

/// The grid holds `rows` of each plane, from `first_row` on.
INLINE void convolve(LOCAL float2* tile, int threads, GLOBAL float* grid, int first_row, int rows,
                     GLOBAL const float2* twiddles, GLOBAL const float2* modes, Solver* solver,
                     bool with_sums) {
    const int row = group_id() / GROUPS_ALONG_X * Y_LAST;
    const int column = group_id() % GROUPS_ALONG_X * COLUMNS;
    const Columns columns = {tile, twiddles, modes, threads, column, first_row + row};
    GLOBAL float2* corner = (GLOBAL float2*)grid + row * PITCH + column;

    run_last_of_y(columns, corner, rows * PITCH, FORWARD);
    group_barrier();
    run_column_stage(columns, Z_STAGE(0), FORWARD);
    run_column_stage(columns, Z_STAGE(1), FORWARD);
    solve_within_last_stage(columns, solver, with_sums);
    run_column_stage(columns, Z_STAGE(1), BACKWARD);
    run_column_stage(columns, Z_STAGE(0), BACKWARD);
    run_last_of_y(columns, corner, rows * PITCH, BACKWARD);
}

KERNEL_RESIDENT(COLUMN_THREADS, COLUMN_GROUPS)
void convolve_columns(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles,
                      GLOBAL const float2* RESTRICT modes, GLOBAL const DeviceBox* RESTRICT box,
                      int first_row, int rows, float beta, float prefactor) {
    SHARED float2 tile[Y_LAST * TILE_SHEET];
    Solver solver = make_solver(box, beta, prefactor);
    convolve(tile, COLUMN_THREADS, grid, first_row, rows, twiddles, modes, &solver, false);
}

KERNEL(TEAM_GROUP(COLUMN_THREADS))
void convolve_columns_with_sums(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles,
                                GLOBAL const float2* RESTRICT modes,
                                GLOBAL const DeviceBox* RESTRICT box, GLOBAL long* RESTRICT sums,
                                int first_row, int rows, float beta, float prefactor,
                                int with_energy) {
    SHARED float2 tile[Y_LAST * TILE_SHEET];
    DECLARE_TEAM(team);
    Solver solver = make_solver(box, beta, prefactor);
    convolve(tile, TEAM_GROUP(COLUMN_THREADS), grid, first_row, rows, twiddles, modes, &solver,
             true);
    team_add_solver_sums(team, sums, solver, with_energy);
}
