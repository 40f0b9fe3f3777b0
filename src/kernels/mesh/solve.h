#pragma once

// Turning the spectrum of the charges into that of the potential.
//
// `modes` has an entry for each place along x (PITCH of them), then y, then z: the frequency that
// the transform leaves there, and the inverse of the window's modulus.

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
    solver.scale = prefactor * box->inverse.w / (SPECTRUM_GAIN * CELL_STRETCH);
    return with_no_sums(solver);
}

CONSTANT float prolate_spectrum[] = {PROLATE_SPECTRUM};

INLINE Influence influence_at(float m2, float beta, float scale) {
    if (DISPERSION) return dispersion_influence(m2, beta, scale);
    if (!PROLATE_SPLITTING) return coulomb_influence(m2, beta, scale);
    float spectrum[PROLATE_TERMS];
    UNROLL
    for (int k = 0; k < PROLATE_TERMS; ++k) spectrum[k] = prolate_spectrum[k];
    return prolate_influence(m2, spectrum, PROLATE_TERMS, HIGHEST_M2, scale);
}

/// Returns the influence function at the wave vector of these frequencies.
INLINE float solve_wave(Solver* solver, float3 frequencies, float scale, float half_power,
                        bool with_sums) {
    const float3 m = combine(solver->reciprocal, frequencies.x, frequencies.y, frequencies.z);
    const float m2 = m.x * m.x + m.y * m.y + m.z * m.z;
    const Influence influence = influence_at(m2, solver->beta, scale);
    if (with_sums) {
        const float3 weighted = 0.5f * half_power * influence.virial_factor * m;
        solver->energy += half_power * influence.value;
        solver->diagonal += make_float3(weighted.x * m.x, weighted.y * m.y, weighted.z * m.z);
        solver->off_diagonal += make_float3(weighted.x * m.y, weighted.x * m.z, weighted.y * m.z);
    }
    return influence.value;
}

/// `modes` has the Nyquist frequency as a negative one.
INLINE bool is_nyquist(float frequency, int points) {
    return points % 2 == 0 && frequency == (float)(-points / 2);
}

INLINE float other_alias(float frequency, int points) {
    return is_nyquist(frequency, points) ? -frequency : frequency;
}

/// Returns the influence function, by which the caller multiplies the amplitude.
///
/// A Nyquist frequency may count with either sign, and in a skewed box the two waves differ in
/// length. GROMACS, which keeps the half of the spectrum with z >= 0, takes x and y negative there.
/// So in the whole spectrum their sign is opposite to z's; and where z is zero or Nyquist, and has
/// no sign, both waves count by half. `z_may_be_unsigned` is false where the caller knows better.
INLINE float solve_mode(Solver* solver, float2 amplitude, float2 x, float2 y, float2 z,
                        bool z_may_be_unsigned, bool with_sums) {
    const float scale = solver->scale * x.y * y.y * z.y;
    // In a rectangular box the aliases differ only in the virial.
    if (!MAY_BE_SKEWED && !with_sums)
        return solve_wave(solver, make_float3(x.x, y.x, z.x), scale, 0.0f, false);

    const bool stands_for_two = x.x != 0.0f && !is_nyquist(x.x, GRID_X);
    const float half_power = (stands_for_two ? 1.0f : 0.5f) / SPECTRUM_GAIN *
                             (amplitude.x * amplitude.x + amplitude.y * amplitude.y);
    const float other_x = other_alias(x.x, GRID_X), other_y = other_alias(y.x, GRID_Y);
    const bool counts_both =
        z_may_be_unsigned &&
        (is_nyquist(z.x, GRID_Z) || (z.x == 0.0f && (other_x != x.x || other_y != y.x)));
    const float share = counts_both ? 0.5f : 1.0f;

    const bool is_below = z.x < 0.0f;
    const float3 wave = make_float3(is_below ? other_x : x.x, is_below ? other_y : y.x, z.x);
    const float value = solve_wave(solver, wave, scale, share * half_power, with_sums);
    if (!counts_both) return value;
    const float3 alias = make_float3(is_below ? x.x : other_x, is_below ? y.x : other_y, -z.x);
    return share * (value + solve_wave(solver, alias, scale, share * half_power, with_sums));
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
