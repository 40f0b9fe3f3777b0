// The interaction of one pair, with the formulas that the deck's constants select.
#pragma once

#include "kernels/formulas/pair.h"

CONSTANT float coulomb_grid_energy[] = {COULOMB_GRID_ENERGY};
CONSTANT float coulomb_grid_force[] = {COULOMB_GRID_FORCE};
CONSTANT float coulomb_numerator[] = {COULOMB_NUMERATOR};
CONSTANT float coulomb_denominator[] = {COULOMB_DENOMINATOR};
CONSTANT float lj_grid_energy[] = {LJ_GRID_ENERGY};
CONSTANT float lj_grid_force[] = {LJ_GRID_FORCE};

/// Added to every r^2 at no cost, so that overlapping atoms that do not interact give zero, not
/// NaN.
#define SMALLEST_R2 1e-12f

// The grid corrections are smooth in r^2, so polynomials, highest power first, replace their
// exponentials. They count r^2 from POLYNOMIAL_CENTRE, which keeps their terms from cancelling.

INLINE float coulomb_ratio(float r2) {
    float numerator = coulomb_numerator[0], denominator = coulomb_denominator[0];
    UNROLL
    for (int k = 1; k < COULOMB_NUMERATOR_TERMS; ++k)
        numerator = fma(numerator, r2, coulomb_numerator[k]);
    UNROLL
    for (int k = 1; k < COULOMB_DENOMINATOR_TERMS; ++k)
        denominator = fma(denominator, r2, coulomb_denominator[k]);
    return numerator * fast_reciprocal(denominator);
}

INLINE PairTerm coulomb_grid_correction(float r2) {
    const float u = r2 - POLYNOMIAL_CENTRE;
    PairTerm term = make_pair_term(coulomb_grid_energy[0], coulomb_grid_force[0]);
    UNROLL
    for (int k = 1; k < COULOMB_GRID_ENERGY_TERMS; ++k)
        term.energy = fma(term.energy, u, coulomb_grid_energy[k]);
    UNROLL
    for (int k = 1; k < COULOMB_GRID_FORCE_TERMS; ++k)
        term.force = fma(term.force, u, coulomb_grid_force[k]);
    if (HAS_COULOMB_RATIO) term.force = coulomb_ratio(r2);
    return term;
}

INLINE PairTerm lj_grid_correction(float r2) {
    const float u = r2 - POLYNOMIAL_CENTRE;
    PairTerm term = make_pair_term(lj_grid_energy[0], lj_grid_force[0]);
    UNROLL
    for (int k = 1; k < LJ_GRID_ENERGY_TERMS; ++k)
        term.energy = fma(term.energy, u, lj_grid_energy[k]);
    UNROLL
    for (int k = 1; k < LJ_GRID_FORCE_TERMS; ++k) term.force = fma(term.force, u, lj_grid_force[k]);
    return term;
}

/// What one pair's interaction depends on, besides the distance.
typedef struct {
    float charges;  // their product, with the prefactor
    float2 lj;      // 6 c6 and 12 c12
    float grid_c6;
    bool excluded;
} Pair;

typedef struct {
    float force;  // as in PairTerm
    float coulomb_energy, lj_energy;
} Interaction;

INLINE float squared_distance(float3 d) {
    return fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, SMALLEST_R2)));
}

INLINE PairTerm lennard_jones_term(Pair pair, float r2, float inverse_r) {
    const bool needs_root = HAS_CHARGES || FORCE_SWITCH || POTENTIAL_SWITCH;
    const float inverse_r2 =
        needs_root || pair.excluded ? inverse_r * inverse_r : fast_reciprocal(r2);
    PairTerm term =
        lennard_jones(pair.lj.x, pair.lj.y, inverse_r2, DISPERSION_SHIFT, REPULSION_SHIFT);
    if (FORCE_SWITCH) {
        term = force_switched(term, pair.lj.x, pair.lj.y, r2, inverse_r, SWITCH_START,
                              DISPERSION_QUADRATIC, DISPERSION_CUBIC, REPULSION_QUADRATIC,
                              REPULSION_CUBIC);
    }
    if (POTENTIAL_SWITCH)
        term = potential_switched(term, r2, inverse_r, SWITCH_START, INVERSE_SWITCH_WIDTH);
    if (pair.excluded) term.energy = 0.0f;
    if (LJ_PME) {
        const PairTerm grid = lj_grid_correction(r2);
        term.energy += pair.grid_c6 * (grid.energy + (pair.excluded ? 0.0f : LJ_GRID_SHIFT));
        term.force += pair.grid_c6 * grid.force;
    }
    return term;
}

/// For a pair within CUTOFF_SQUARED, the longer of the two. What the caller leaves unused costs
/// nothing.
INLINE Interaction interact(Pair pair, float r2, const bool with_lennard_jones) {
    const float inverse_r = pair.excluded ? 0.0f : fast_rsqrt(r2);
    Interaction result = {0.0f, 0.0f, 0.0f};
    if (HAS_CHARGES) {
        const PairTerm unit = EWALD ? ewald(coulomb_grid_correction(r2), inverse_r, 1.0f,
                                            pair.excluded ? 0.0f : EWALD_SHIFT)
                                    : reaction_field(r2, inverse_r, 1.0f, K_RF, C_RF);
        if (COULOMB_CUTOFF_SQUARED == CUTOFF_SQUARED || r2 < COULOMB_CUTOFF_SQUARED) {
            result.force = pair.charges * unit.force;
            result.coulomb_energy = pair.charges * unit.energy;
        }
    }
    if (with_lennard_jones) {
        const PairTerm term = lennard_jones_term(pair, r2, inverse_r);
        if (LJ_CUTOFF_SQUARED == CUTOFF_SQUARED || r2 < LJ_CUTOFF_SQUARED) {
            result.force = HAS_CHARGES ? result.force + term.force : term.force;
            result.lj_energy = term.energy;
        }
    }
    return result;
}
