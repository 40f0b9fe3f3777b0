// What the host tells the formulas of perturbed pairs and terms.
#pragma once

/// How a perturbed term is computed. The comments give its parameters in each state.
enum {
    FORM_CHAIN,       // those of its kind; see mixed_terms.h
    FORM_RESTRAINT,   // force constants, fraction and fixed offset, three of each
    FORM_SOFT_PAIR,   // a PairState: a 1-4 pair
    FORM_PLAIN_PAIR,  // a PairState, the same in both states
    FORM_EXCLUSION,   // a PairState: an excluded pair, or half of an atom's pair with itself
    FORM_VOLUME,      // the dispersion correction's energy and virial times the volume, and its
                      // constant; then the net charge's energy and virial times the volume
    PERTURBED_FORMS,
};

enum { PERTURBED_ATOMS = 4, PERTURBED_PARAMETERS = 9 };

/// The constants of model/nonbonded.h and of the soft core. All are reals, flags too, so that a
/// kernel takes them as one list of literals, which its compiler folds.
typedef struct {
    real coulomb_prefactor, coulomb_cutoff2;
    real beta, ewald_shift;  // zero without Ewald summation
    real k_rf, c_rf;
    real lj_cutoff2, dispersion_shift, repulsion_shift;
    real switches_force, switches_potential, switch_start, inverse_switch_width;
    real dispersion_quadratic, dispersion_cubic, repulsion_quadratic, repulsion_cubic;
    real lj_beta, lj_grid_shift;  // zero without LJ-PME

    real sigma6, least_sigma6;
    real lj_alpha, coulomb_alpha, squares_lambda;  // Beutler's soft core, or zeros
    real lj_scale, coulomb_scale, longest_linear;  // Gapsys's, or zeros
} PairPhysics;
