// The solve by itself, for a spectrum that FFTW has made.

#include "kernels/mesh/solve.h"

/// A work-item takes one plane. The spectrum holds `rows` of each, from `first_row` on.
KERNEL(TEAM_GROUP(8))
void solve_planes(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT modes,
                  GLOBAL const DeviceBox* RESTRICT box, GLOBAL long* RESTRICT sums, int first_row,
                  int rows, float beta, float prefactor, int with_virial, int with_energy) {
    DECLARE_TEAM(team);
    Solver solver = make_solver(box, beta, prefactor);
    const Solver fresh = solver;
    const float2 z_mode = modes[PITCH + GRID_Y + global_id()];
    for (int y = 0; y < rows; ++y) {
        GLOBAL float2* row = (GLOBAL float2*)grid + (global_id() * rows + y) * PITCH;
        const float2 y_mode = modes[PITCH + first_row + y];
        Solver of_row = fresh;  // short sums lose less
        for (int x = 0; x <= GRID_X / 2; ++x) {
            row[x] = solve_mode(&of_row, row[x], modes[x], y_mode, z_mode, with_virial) * row[x];
        }
        solver.energy += of_row.energy;
        solver.diagonal += of_row.diagonal;
        solver.off_diagonal += of_row.off_diagonal;
    }
    if (with_virial) team_add_solver_sums(team, sums, solver, with_energy);
}
