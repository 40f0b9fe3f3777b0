#pragma once

// Non-bonded interactions of one pair, with the constants of model/nonbonded.h. Callers apply the
// cut-offs. An excluded pair within a cut-off has no Lennard-Jones term and no 1/r, but it keeps
// the reaction field and the mesh corrections: `included` is 0 for it, and otherwise 1.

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

// Lennard-Jones parameters come multiplied by their powers, which saves the force two products.

/// Plain, or with a potential shift.
INLINE PairTerm lennard_jones(real six_c6, real twelve_c12, real inverse_r2, real dispersion_shift,
                              real repulsion_shift) {
    const real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    return make_pair_term(
        twelve_c12 * (inverse_r6 * inverse_r6 + repulsion_shift) * (REAL(1.0) / 12) -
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
    return make_pair_term(
        shifted.energy - t * t * t * (quadratic * (REAL(1.0) / 3) + cubic * t * REAL(0.25)),
        shifted.force + t * t * (quadratic + cubic * t) * inverse_r);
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

/// What LJ-PME adds to a pair to cancel the grid's part, for a grid c6 of 1: the energy is
/// (1 - exp(-x) (1 + x + x^2 / 2)) / r^6 with x = (beta r)^2. It is accurate down to r = 0.
/// Included pairs add lj_grid_shift to this energy.
INLINE PairTerm dispersion_grid_correction(real r2, real beta) {
    const real beta2 = beta * beta, beta6 = beta2 * beta2 * beta2;
    const real x = beta2 * r2, decay = exp(-x);
    real tail;  // exp(-x) times the sum of x^n / (n + 4)!
    if (x < 2) {
        real series = 1;
        for (int n = 22; n > 4; --n) series = 1 + series * x * (REAL(1.0) / n);
        tail = decay * series * (REAL(1.0) / 24);
    } else {
        const real head = 1 + x * (1 + x * (REAL(0.5) + x * (REAL(1.0) / 6)));
        tail = (1 - decay * head) / (x * x * x * x);
    }
    return make_pair_term(beta6 * (decay * (REAL(1.0) / 6) + x * tail), 6 * beta6 * beta2 * tail);
}

// Coulomb terms are for a product of charges and prefactor of 1.

/// Also the plain cut-off, whose k_rf is zero.
INLINE PairTerm reaction_field(real r2, real inverse_r, real included, real k_rf, real c_rf) {
    const real direct = included * inverse_r;
    return make_pair_term(direct + k_rf * r2 - c_rf, direct * inverse_r * inverse_r - 2 * k_rf);
}

/// What Ewald summation adds to a pair to cancel the grid's part: the energy is -erf(beta r) / r.
/// It is accurate down to r = 0.
INLINE PairTerm ewald_correction(real r2, real beta) {
    const real x = beta * beta * r2;
    const real gaussian = REAL(1.1283791670955126) * exp(-x);  // the slope of erf
    real tail;  // (erf(z) / z - gaussian) / z^2, with z = beta r
    if (x < REAL(0.5)) {
        real series = 1;
        for (int odd = 29; odd > 3; odd -= 2) series = 1 + series * x * (REAL(2.0) / odd);
        tail = gaussian * series * (REAL(2.0) / 3);
    } else {
        const real z = sqrt(x);
        tail = (erf(z) / z - gaussian) / x;
    }
    return make_pair_term(-beta * (gaussian + x * tail), -beta * beta * beta * tail);
}

/// `correction` is ewald_correction() or an approximation of it.
INLINE PairTerm ewald(PairTerm correction, real inverse_r, real included, real ewald_shift) {
    return make_pair_term(included * (inverse_r - ewald_shift) + correction.energy,
                          included * inverse_r * inverse_r * inverse_r + correction.force);
}
