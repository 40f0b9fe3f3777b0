#pragma once

// Turning the spectrum of the charges into that of the potential.
//
// `modes` has an entry for each place along x (PITCH of them), then y, then z: the frequency that
// the transform leaves there, and the inverse of its B-spline modulus.

#include "kernels/formulas/influence.h"
#include "kernels/mesh/reciprocal_cell.h"
#include "kernels/sums.h"

// Transforming two real rows as one complex row doubles the spectrum.
#define SPECTRUM_GAIN 2.0f

typedef struct {
    ReciprocalCell reciprocal;
    float beta;
    float scale;

    // This work-item's share of the sums.
    float energy;
    float3 diagonal;      // xx, yy, zz
    float3 off_diagonal;  // xy, xz, yz
} Solver;

INLINE Solver with_no_sums(Solver solver) {
    solver.energy = 0.0f;
    solver.diagonal = solver.off_diagonal = make_float3(0.0f, 0.0f, 0.0f);
    return solver;
}

INLINE Solver make_solver(GLOBAL const DeviceBox* box, float beta, float prefactor) {
    Solver solver;
    solver.reciprocal = reciprocal_of(load_cell(box));
    solver.beta = beta;
    solver.scale = prefactor * box->inverse.w / SPECTRUM_GAIN;
    return with_no_sums(solver);
}

/// Returns the influence function, by which the caller multiplies the amplitude.
INLINE float solve_mode(Solver* solver, float2 amplitude, float2 x, float2 y, float2 z,
                        bool with_sums) {
    const float3 m = combine(solver->reciprocal, x.x, y.x, z.x);
    const float m2 = m.x * m.x + m.y * m.y + m.z * m.z;
    const float scale = solver->scale * x.y * y.y * z.y;
    const Influence influence = DISPERSION ? dispersion_influence(m2, solver->beta, scale)
                                           : coulomb_influence(m2, solver->beta, scale);
    if (with_sums) {
        const bool stands_for_two = x.x != 0.0f && 2.0f * fabs(x.x) != (float)GRID_X;
        const float half_power = (stands_for_two ? 1.0f : 0.5f) / SPECTRUM_GAIN *
                                 (amplitude.x * amplitude.x + amplitude.y * amplitude.y);
        const float3 weighted = 0.5f * half_power * influence.virial_factor * m;
        solver->energy += half_power * influence.value;
        solver->diagonal += make_float3(weighted.x * m.x, weighted.y * m.y, weighted.z * m.z);
        solver->off_diagonal += make_float3(weighted.x * m.y, weighted.x * m.z, weighted.y * m.z);
    }
    return influence.value;
}

INLINE void team_add_to_two_sums(Team team, GLOBAL long* sums, int first, int second, float value) {
    const float total = team_sum(team, value);
    if (team_lane() != 0) return;
    add_to_sum(sums, first, total);
    add_to_sum(sums, second, total);
}

INLINE void team_add_solver_sums(Team team, GLOBAL long* sums, Solver solver, bool with_energy) {
    team_add_to_sum(team, sums, ENERGY_SUM, with_energy ? solver.energy : 0.0f);
    team_add_to_sum(team, sums, SUM_VIRIAL, solver.diagonal.x - 0.5f * solver.energy);
    team_add_to_sum(team, sums, SUM_VIRIAL + 4, solver.diagonal.y - 0.5f * solver.energy);
    team_add_to_sum(team, sums, SUM_VIRIAL + 8, solver.diagonal.z - 0.5f * solver.energy);
    team_add_to_two_sums(team, sums, SUM_VIRIAL + 1, SUM_VIRIAL + 3, solver.off_diagonal.x);
    team_add_to_two_sums(team, sums, SUM_VIRIAL + 2, SUM_VIRIAL + 6, solver.off_diagonal.y);
    team_add_to_two_sums(team, sums, SUM_VIRIAL + 5, SUM_VIRIAL + 7, solver.off_diagonal.z);
}
