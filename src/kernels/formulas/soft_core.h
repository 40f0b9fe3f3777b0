#pragma once

// A pair with a perturbed atom: (1 - lambda) V_A + lambda V_B. If either state lacks repulsion,
// each potential is softened by as much as its state is absent, so that atoms may overlap.

#include "kernels/formulas/grid_corrections.h"
#include "kernels/formulas/perturbed_forms.h"

/// A pair's parameters in one state. `charges` is their product, without the prefactor.
typedef struct {
    real six_c6, twelve_c12, charges, grid_c6;
} PairState;

/// `force` is as in PairTerm. `slope` is by lambda, or for one state, by its absence.
typedef struct {
    real energy, force, slope;
} MixedPair;

// Atoms overlap in one state, and so give the other state's hard core energies that must stay
// finite in a float.
#define CLOSEST_R2 REAL(1e-12)
#define CLOSEST_LJ_R2 REAL(1e-5)

INLINE MixedPair make_mixed_pair(real energy, real force, real slope) {
    MixedPair pair;
    pair.energy = energy;
    pair.force = force;
    pair.slope = slope;
    return pair;
}

INLINE MixedPair mix_pair_states(MixedPair a, MixedPair b, real lambda) {
    const real rest = 1 - lambda;
    return make_mixed_pair(rest * a.energy + lambda * b.energy, rest * a.force + lambda * b.force,
                           b.energy - a.energy + rest * a.slope - lambda * b.slope);
}

/// Adds a term that is linear in lambda, with the given strength in each state.
INLINE MixedPair with_linear(MixedPair pair, PairTerm unit, real in_a, real in_b, real lambda) {
    const real strength = in_a + lambda * (in_b - in_a);
    return make_mixed_pair(pair.energy + strength * unit.energy, pair.force + strength * unit.force,
                           pair.slope + (in_b - in_a) * unit.energy);
}

INLINE real sigma6_of(const PairPhysics* physics, PairState pair) {
    return pair.six_c6 > 0 && pair.twelve_c12 > 0
               ? fmax(REAL(0.5) * pair.twelve_c12 / pair.six_c6, physics->least_sigma6)
               : physics->sigma6;
}

/// Beutler: a potential is taken at the distance (r^6 + alpha sigma^6 absence^p)^(1/6).
typedef struct {
    real r2;
    real by_r2, by_absence;  // its derivatives
} SoftDistance;

INLINE SoftDistance soft_distance(const PairPhysics* physics, real alpha, PairState pair,
                                  real absence, real r2) {
    SoftDistance soft = {r2, 1, 0};
    if (alpha == 0) return soft;
    const real width = alpha * sigma6_of(physics, pair);
    const bool squares = physics->squares_lambda != 0;
    const real added = width * fmax(squares ? absence * absence : absence, REAL(0.0));
    soft.r2 = cbrt(r2 * r2 * r2 + added);
    const real inverse_r4 = 1 / (soft.r2 * soft.r2);
    soft.by_r2 = r2 * r2 * inverse_r4;
    soft.by_absence = width * (squares ? 2 * absence : 1) * inverse_r4 * (REAL(1.0) / 3);
    return soft;
}

INLINE MixedPair at_true_distance(PairTerm at_soft, SoftDistance soft) {
    return make_mixed_pair(at_soft.energy, at_soft.force * soft.by_r2,
                           REAL(-0.5) * at_soft.force * soft.by_absence);
}

/// Gapsys: within `reach`, which grows as the sixth root of the absence, the force of a potential
/// r^-power goes on as a straight line. `at_reach` is that potential's value there.
INLINE MixedPair linear_within(real reach, int power, real at_reach, real r, real absence) {
    const real depth = 1 - r / reach, curvature = (real)(power * (power + 1));
    return make_mixed_pair(at_reach * (1 + depth * (power + REAL(0.5) * curvature * depth)),
                           at_reach * (power + curvature * depth) / (reach * r),
                           -at_reach * curvature * (power + 2) * depth * depth / (12 * absence));
}

INLINE real sixth_root(real value) {
    return sqrt(cbrt(fmax(value, REAL(0.0))));
}

/// One state's Coulomb term, without the prefactor and the mesh's correction.
INLINE MixedPair soft_coulomb(const PairPhysics* physics, PairState pair, bool softens,
                              real absence, real r2) {
    const MixedPair none = {0, 0, 0};
    if (pair.charges == 0) return none;
    const SoftDistance soft =
        soft_distance(physics, softens ? physics->coulomb_alpha : 0, pair, absence, r2);
    if ((physics->beta != 0 ? r2 : soft.r2) >= physics->coulomb_cutoff2) return none;

    const real shift = physics->c_rf + physics->ewald_shift;
    MixedPair unit =
        at_true_distance(reaction_field(soft.r2, rsqrt(soft.r2), 1, physics->k_rf, shift), soft);
    if (softens && physics->coulomb_scale != 0) {
        const real wanted = physics->coulomb_scale * (1 + fabs(pair.charges)) * sixth_root(absence);
        const real reach = fmin(wanted, physics->longest_linear);
        if (r2 < reach * reach) {
            unit = linear_within(reach, 1, 1 / reach, sqrt(r2), absence);
            unit.energy += physics->k_rf * r2 - shift;
            unit.force -= 2 * physics->k_rf;
            if (wanted > reach) unit.slope = 0;
        }
    }
    return make_mixed_pair(pair.charges * unit.energy, pair.charges * unit.force,
                           pair.charges * unit.slope);
}

INLINE PairTerm modified_lennard_jones(const PairPhysics* physics, PairState pair, real r2) {
    const real inverse_r = rsqrt(r2);
    const PairTerm shifted = lennard_jones(pair.six_c6, pair.twelve_c12, inverse_r * inverse_r,
                                           physics->dispersion_shift, physics->repulsion_shift);
    if (physics->switches_force != 0) {
        return force_switched(shifted, pair.six_c6, pair.twelve_c12, r2, inverse_r,
                              physics->switch_start, physics->dispersion_quadratic,
                              physics->dispersion_cubic, physics->repulsion_quadratic,
                              physics->repulsion_cubic);
    }
    if (physics->switches_potential == 0) return shifted;
    return potential_switched(shifted, r2, inverse_r, physics->switch_start,
                              physics->inverse_switch_width);
}

INLINE MixedPair linear_lennard_jones(const PairPhysics* physics, PairState pair, real reach,
                                      real r, real absence) {
    const real c6 = pair.six_c6 * (REAL(1.0) / 6), c12 = pair.twelve_c12 * (REAL(1.0) / 12);
    const real inverse_cube = 1 / (reach * reach * reach), sixth = inverse_cube * inverse_cube;
    const MixedPair repulsion = linear_within(reach, 12, c12 * sixth * sixth, r, absence);
    const MixedPair dispersion = linear_within(reach, 6, c6 * sixth, r, absence);
    const real shift = c12 * physics->repulsion_shift - c6 * physics->dispersion_shift;
    return make_mixed_pair(repulsion.energy - dispersion.energy + shift,
                           repulsion.force - dispersion.force, repulsion.slope - dispersion.slope);
}

/// One state's Lennard-Jones term, without the mesh's correction.
INLINE MixedPair soft_lennard_jones(const PairPhysics* physics, PairState pair, bool softens,
                                    real absence, real r2) {
    const MixedPair none = {0, 0, 0};
    if (pair.six_c6 == 0 && pair.twelve_c12 == 0) return none;
    const SoftDistance soft = soft_distance(physics, softens ? physics->lj_alpha : 0, pair, absence,
                                            fmax(r2, CLOSEST_LJ_R2));
    if ((physics->lj_beta != 0 ? r2 : soft.r2) >= physics->lj_cutoff2) return none;

    // The potential's inflection lies at the sixth root of 26/7 times sigma.
    const real reach =
        softens && physics->lj_scale != 0
            ? physics->lj_scale * sixth_root(REAL(26.0) / 7 * sigma6_of(physics, pair) * absence)
            : 0;
    MixedPair result = r2 < reach * reach
                           ? linear_lennard_jones(physics, pair, reach, sqrt(r2), absence)
                           : at_true_distance(modified_lennard_jones(physics, pair, soft.r2), soft);
    result.energy += pair.grid_c6 * physics->lj_grid_shift;
    return result;
}

INLINE bool has_soft_core(PairState a, PairState b) {
    return !(a.twelve_c12 > 0 && b.twelve_c12 > 0);
}

// An excluded pair keeps only its corrections. They hold at any distance, so that a decoupled
// molecule may be longer than the cut-off.

INLINE MixedPair perturbed_coulomb(const PairPhysics* physics, PairState a, PairState b,
                                   bool is_excluded, real lambda, real r2) {
    MixedPair pair = {0, 0, 0};
    const bool is_near = r2 < physics->coulomb_cutoff2;
    if ((a.charges == 0 && b.charges == 0) || !(is_near || is_excluded)) return pair;
    if (!is_excluded) {
        const bool softens = has_soft_core(a, b);
        const real apart = fmax(r2, CLOSEST_R2);
        pair = mix_pair_states(soft_coulomb(physics, a, softens, lambda, apart),
                               soft_coulomb(physics, b, softens, 1 - lambda, apart), lambda);
    }
    if (physics->beta != 0) {
        pair = with_linear(pair, ewald_correction(r2, physics->beta), a.charges, b.charges, lambda);
    } else if (is_excluded) {
        pair = with_linear(pair, reaction_field(r2, 0, 0, physics->k_rf, physics->c_rf), a.charges,
                           b.charges, lambda);
    }
    const real prefactor = physics->coulomb_prefactor;
    return make_mixed_pair(prefactor * pair.energy, prefactor * pair.force, prefactor * pair.slope);
}

INLINE MixedPair perturbed_lennard_jones(const PairPhysics* physics, PairState a, PairState b,
                                         bool is_excluded, real lambda, real r2) {
    MixedPair pair = {0, 0, 0};
    if (!is_excluded) {
        if (r2 >= physics->lj_cutoff2) return pair;
        const bool softens = has_soft_core(a, b);
        const real apart = fmax(r2, CLOSEST_R2);
        pair = mix_pair_states(soft_lennard_jones(physics, a, softens, lambda, apart),
                               soft_lennard_jones(physics, b, softens, 1 - lambda, apart), lambda);
    }
    if (physics->lj_beta == 0) return pair;
    return with_linear(pair, dispersion_grid_correction(r2, physics->lj_beta), a.grid_c6, b.grid_c6,
                       lambda);
}
