#pragma once

// Non-bonded interactions of one pair, with the constants of model/nonbonded.h. Callers apply the
// cut-offs. An excluded pair within a cut-off has no Lennard-Jones term and no 1/r, but it keeps
// the reaction field and the mesh corrections: `included` is 0 for it, and otherwise 1.
// Nothing here branches, so `real` may be a vector.

typedef struct {
    real energy;
    real force;  // -(dV/dr) / r: times the separation x_i - x_j, it is the force on i
} PairTerm;

INLINE PairTerm make_pair_term(real energy, real force) {
    PairTerm term;
    term.energy = energy;
    term.force = force;
    return term;
}

// Lennard-Jones parameters come as 6 C6 and 12 C12, which saves the force two products.

/// Lennard-Jones, plain or with a potential shift. It never forms r^-12 alone: that overflows for
/// atoms on top of each other, whose zero parameters must give zero.
INLINE PairTerm lennard_jones(real six_c6, real twelve_c12, real inverse_r2, real dispersion_shift,
                              real repulsion_shift) {
    const real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    return make_pair_term(
        (twelve_c12 * inverse_r6 * inverse_r6 + twelve_c12 * repulsion_shift) * (REAL(1.0) / 12) -
            six_c6 * (inverse_r6 + dispersion_shift) * (REAL(1.0) / 6),
        (twelve_c12 * inverse_r6 - six_c6) * inverse_r6 * inverse_r2);
}

/// Applies force-switch to lennard_jones() with its shifts.
INLINE PairTerm force_switched(PairTerm shifted, real six_c6, real twelve_c12, real r2,
                               real inverse_r, real switch_start, real dispersion_quadratic,
                               real dispersion_cubic, real repulsion_quadratic,
                               real repulsion_cubic) {
    const real t = fmax(r2 * inverse_r - switch_start, REAL(0.0));
    const real quadratic = twelve_c12 * repulsion_quadratic - six_c6 * dispersion_quadratic;
    const real cubic = twelve_c12 * repulsion_cubic - six_c6 * dispersion_cubic;
    // Collected by parameter and not by power, the force takes one operation less.
    const real slope = twelve_c12 * (repulsion_quadratic + repulsion_cubic * t) -
                       six_c6 * (dispersion_quadratic + dispersion_cubic * t);
    return make_pair_term(
        shifted.energy - t * t * t * (quadratic * (REAL(1.0) / 3) + cubic * t * REAL(0.25)),
        shifted.force + t * t * inverse_r * slope);
}

/// Applies potential-switch to lennard_jones() without shifts.
INLINE PairTerm potential_switched(PairTerm plain, real r2, real inverse_r, real switch_start,
                                   real inverse_switch_width) {
    const real s = fmax(r2 * inverse_r - switch_start, REAL(0.0)) * inverse_switch_width;
    const real factor = 1 - s * s * s * (10 - s * (15 - 6 * s));
    const real fall = 30 * inverse_switch_width * (s - s * s) * (s - s * s);
    return make_pair_term(plain.energy * factor,
                          plain.force * factor + plain.energy * fall * inverse_r);
}

// Coulomb terms are per unit of prefactor times charge product.

/// Reaction field, and also the plain cut-off, whose k_rf is zero.
INLINE PairTerm reaction_field(real r2, real inverse_r, real included, real k_rf, real c_rf) {
    const real direct = included * inverse_r;
    return make_pair_term(direct + k_rf * r2 - c_rf, direct * inverse_r * inverse_r - 2 * k_rf);
}

/// `correction` is ewald_correction() or an approximation of it.
INLINE PairTerm ewald(PairTerm correction, real inverse_r, real included, real ewald_shift) {
    return make_pair_term(included * (inverse_r - ewald_shift) + correction.energy,
                          included * inverse_r * inverse_r * inverse_r + correction.force);
}
