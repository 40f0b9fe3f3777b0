#pragma once

// One entry of model/perturbed_terms.h, whatever its form.

#include "kernels/formulas/mixed_terms.h"

typedef struct {
    int form, kind;
    real a[PERTURBED_PARAMETERS], b[PERTURBED_PARAMETERS];
} TwoStates;

/// What all terms share.
typedef struct {
    const PairPhysics* physics;
    const PairPhysics* listed_physics;  // for 1-4 pairs: no cut-off, modifier or mesh
    const int* possible_kinds;          // as for chain_term()
    GLOBAL const real* splines;
    real inverse_volume;
} TermSetting;

/// The force on atom k is gradient[k] - gradient[k - 1], also where there is only one atom.
typedef struct {
    Share own, coulomb;
    real3 gradient[MAX_LINKS];
    real3 virial_diagonal;  // besides that of the links
} TermOutcome;

INLINE real3 three_from(const real* values) {
    return make_real3(values[0], values[1], values[2]);
}

/// A restraint's reference position, from one state's parameters and the box vectors.
INLINE real3 restraint_reference(const real* state, real3 a, real3 b, real3 c) {
    return a * state[3] + b * state[4] + c * state[5] + three_from(state + 6);
}

/// link[0] leads from A's reference position to the atom, and link[1] from there to B's.
INLINE void mixed_restraint(const real* now, const real* change, real lambda, const real3* link,
                            TermOutcome* outcome) {
    const real3 displacement = link[0] - link[1] * lambda;
    real3 gradient = make_real3(0, 0, 0), unused = gradient;
    outcome->own.energy = position_restraint(three_from(now), displacement, &gradient);
    outcome->own.slope =
        position_restraint(three_from(change), displacement, &unused) - dot(gradient, link[1]);
    outcome->gradient[0] = -gradient;
    outcome->virial_diagonal = restraint_virial(displacement, three_from(now + 6), gradient);
}

INLINE void mixed_volume_terms(const real* change, real lambda, real coulomb_lambda,
                               real inverse_volume, TermOutcome* outcome) {
    const real dispersion = change[0] * inverse_volume + change[2];
    const real net_charge = change[3] * inverse_volume;
    const real virial = (lambda * change[1] + coulomb_lambda * change[4]) * inverse_volume;
    outcome->own = make_share(lambda * dispersion, dispersion);
    outcome->coulomb = make_share(coulomb_lambda * net_charge, net_charge);
    outcome->virial_diagonal = make_real3(virial, virial, virial);
}

INLINE PairState pair_state_from(const real* values) {
    const PairState pair = {values[0], values[1], values[2], values[3]};
    return pair;
}

INLINE void mixed_pair_term(const PairPhysics* physics, const TwoStates* term, bool is_excluded,
                            real lambda, real coulomb_lambda, real3 link, TermOutcome* outcome) {
    const PairState a = pair_state_from(term->a), b = pair_state_from(term->b);
    const real r2 = dot(link, link);
    const MixedPair lj = perturbed_lennard_jones(physics, a, b, is_excluded, lambda, r2);
    const MixedPair coulomb = perturbed_coulomb(physics, a, b, is_excluded, coulomb_lambda, r2);
    outcome->own = make_share(lj.energy, lj.slope);
    outcome->coulomb = make_share(coulomb.energy, coulomb.slope);
    outcome->gradient[0] = link * -(lj.force + coulomb.force);
}

/// `lambda` is that of the term's own part.
INLINE TermOutcome perturbed_term(const TermSetting* setting, const TwoStates* term, real lambda,
                                  real coulomb_lambda, const real3* link) {
    TermOutcome outcome;
    outcome.own = outcome.coulomb = make_share(0, 0);
    outcome.virial_diagonal = make_real3(0, 0, 0);
    UNROLL
    for (int k = 0; k < MAX_LINKS; ++k) outcome.gradient[k] = make_real3(0, 0, 0);
    real now[PERTURBED_PARAMETERS], change[PERTURBED_PARAMETERS];
    UNROLL
    for (int k = 0; k < PERTURBED_PARAMETERS; ++k) {
        change[k] = term->b[k] - term->a[k];
        now[k] = term->a[k] + lambda * change[k];
    }

    if (term->form == FORM_CHAIN) {
        outcome.own = mixed_chain_term(setting->possible_kinds, term->kind, now, change,
                                       setting->splines, link, outcome.gradient);
    } else if (term->form == FORM_RESTRAINT) {
        mixed_restraint(now, change, lambda, link, &outcome);
    } else if (term->form == FORM_SOFT_PAIR) {
        mixed_pair_term(setting->listed_physics, term, false, lambda, coulomb_lambda, link[0],
                        &outcome);
    } else if (term->form == FORM_EXCLUSION) {
        mixed_pair_term(setting->physics, term, true, lambda, coulomb_lambda, link[0], &outcome);
    } else if (term->form == FORM_PLAIN_PAIR) {
        const real charges = setting->physics->coulomb_prefactor * now[2];
        outcome.own.energy = listed_pair(now[0], now[1], charges, link[0], outcome.gradient);
        outcome.coulomb.energy = listed_coulomb_energy(charges, link[0]);
    } else {
        mixed_volume_terms(change, lambda, coulomb_lambda, setting->inverse_volume, &outcome);
    }
    return outcome;
}
