// The interaction of one pair, with the formulas that the deck's constants select. `real` may
// be a vector of pairs, so choices are made with ?:. The includer defines Condition, the type of a
// comparison of reals, pair_rsqrt and pair_quotient.
#pragma once

#include "kernels/formulas/pair.h"

CONSTANT float coulomb_grid_energy[] = {COULOMB_GRID_ENERGY};
CONSTANT float coulomb_grid_force[] = {COULOMB_GRID_FORCE};
CONSTANT float coulomb_numerator[] = {COULOMB_NUMERATOR};
CONSTANT float coulomb_denominator[] = {COULOMB_DENOMINATOR};
CONSTANT float lj_grid_energy[] = {LJ_GRID_ENERGY};
CONSTANT float lj_grid_force[] = {LJ_GRID_FORCE};

/// The three parts of a row, each with its own loop.
enum { MASKED, LENNARD_JONES, CHARGE_ONLY };

/// One real type besides NO_LENNARD_JONES, which only padding has.
#define UNIFORM_LJ (LJ_TYPES == 2 && !HAS_CHARGE_ONLY_ATOMS)

/// Added to every r^2 at no cost, so that overlapping atoms that do not interact give zero, not
/// NaN.
#define SMALLEST_R2 1e-12f

// The grid corrections are smooth in r^2, so polynomials, highest power first, replace their
// exponentials. They count r^2 from POLYNOMIAL_CENTRE, which keeps their terms from cancelling.

INLINE real coulomb_ratio(real r2) {
    real numerator = coulomb_numerator[0], denominator = coulomb_denominator[0];
    UNROLL
    for (int k = 1; k < COULOMB_NUMERATOR_TERMS; ++k)
        numerator = numerator * r2 + coulomb_numerator[k];
    UNROLL
    for (int k = 1; k < COULOMB_DENOMINATOR_TERMS; ++k)
        denominator = denominator * r2 + coulomb_denominator[k];
    return pair_quotient(numerator, denominator);
}

INLINE PairTerm coulomb_grid_correction(real r2) {
    const real u = POLYNOMIAL_CENTRE == 0.0f ? r2 : r2 - POLYNOMIAL_CENTRE;
    PairTerm term = make_pair_term(coulomb_grid_energy[0], coulomb_grid_force[0]);
    UNROLL
    for (int k = 1; k < COULOMB_GRID_ENERGY_TERMS; ++k)
        term.energy = term.energy * u + coulomb_grid_energy[k];
    UNROLL
    for (int k = 1; k < COULOMB_GRID_FORCE_TERMS; ++k)
        term.force = term.force * u + coulomb_grid_force[k];
    if (HAS_COULOMB_RATIO) term.force = coulomb_ratio(r2);
    return term;
}

INLINE PairTerm lj_grid_correction(real r2) {
    const real u = r2 - POLYNOMIAL_CENTRE;
    PairTerm term = make_pair_term(lj_grid_energy[0], lj_grid_force[0]);
    UNROLL
    for (int k = 1; k < LJ_GRID_ENERGY_TERMS; ++k)
        term.energy = term.energy * u + lj_grid_energy[k];
    UNROLL
    for (int k = 1; k < LJ_GRID_FORCE_TERMS; ++k) term.force = term.force * u + lj_grid_force[k];
    return term;
}

/// What one pair's interaction depends on, besides the distance.
typedef struct {
    real charges;  // their product, with the prefactor
    real six_c6, twelve_c12;
    real grid_c6;
    Condition excluded;
} Pair;

typedef struct {
    real force;  // as in PairTerm
    real coulomb_energy, lj_energy;
} Interaction;

INLINE real squared_distance(real3 d) {
    return d.x * d.x + (d.y * d.y + (d.z * d.z + SMALLEST_R2));
}

INLINE PairTerm lennard_jones_term(Pair pair, real r2, real inverse_r) {
    const bool needs_root = HAS_CHARGES || FORCE_SWITCH || POTENTIAL_SWITCH;
    const real inverse_r2 =
        needs_root ? inverse_r * inverse_r : (pair.excluded ? 0.0f : fast_reciprocal(r2));
    PairTerm term =
        lennard_jones(pair.six_c6, pair.twelve_c12, inverse_r2, DISPERSION_SHIFT, REPULSION_SHIFT);
    if (FORCE_SWITCH) {
        term = force_switched(term, pair.six_c6, pair.twelve_c12, r2, inverse_r, SWITCH_START,
                              DISPERSION_QUADRATIC, DISPERSION_CUBIC, REPULSION_QUADRATIC,
                              REPULSION_CUBIC);
    }
    if (POTENTIAL_SWITCH)
        term = potential_switched(term, r2, inverse_r, SWITCH_START, INVERSE_SWITCH_WIDTH);
    term.energy = pair.excluded ? 0.0f : term.energy;
    if (LJ_PME) {
        const PairTerm grid = lj_grid_correction(r2);
        term.energy += pair.grid_c6 * (grid.energy + (pair.excluded ? 0.0f : LJ_GRID_SHIFT));
        term.force += pair.grid_c6 * grid.force;
    }
    return term;
}

INLINE real within(float cutoff_squared, real r2, real value) {
    if (cutoff_squared == CUTOFF_SQUARED) return value;
    return r2 < cutoff_squared ? value : 0.0f;
}

/// For a pair within CUTOFF_SQUARED, the longer of the two. What the caller leaves unused costs
/// nothing.
INLINE Interaction interact(Pair pair, real r2, const bool with_lennard_jones) {
    const real inverse_r = pair.excluded ? 0.0f : pair_rsqrt(r2);
    const real zero = 0.0f;
    Interaction result = {zero, zero, zero};
    if (HAS_CHARGES) {
        const PairTerm unit = EWALD ? ewald(coulomb_grid_correction(r2), inverse_r, 1.0f,
                                            pair.excluded ? 0.0f : EWALD_SHIFT)
                                    : reaction_field(r2, inverse_r, 1.0f, K_RF, C_RF);
        result.force = within(COULOMB_CUTOFF_SQUARED, r2, pair.charges * unit.force);
        result.coulomb_energy = within(COULOMB_CUTOFF_SQUARED, r2, pair.charges * unit.energy);
    }
    if (with_lennard_jones) {
        const PairTerm term = lennard_jones_term(pair, r2, inverse_r);
        const real force = within(LJ_CUTOFF_SQUARED, r2, term.force);
        result.force = HAS_CHARGES ? result.force + force : force;
        result.lj_energy = within(LJ_CUTOFF_SQUARED, r2, term.energy);
    }
    return result;
}
