#include "model/pair_potential.h"

#include "kernels/host_dialect.h"
#include "support/arithmetic.h"

#include "kernels/formulas/grid_corrections.h"

namespace tessera {
namespace {

/// As in GROMACS, so that atoms on top of each other give a finite result where they do not
/// interact.
constexpr double smallest_r2 = 1e-36;

PairValue to_value(PairTerm term, double factor = 1) {
    return {factor * term.energy, factor * term.force};
}

PairTerm mesh_correction(const NonbondedConstants& constants, double r2) {
    if (!constants.prolate) return ewald_correction(r2, constants.beta);
    return make_pair_term(-constants.prolate->potential(r2), -constants.prolate->force(r2));
}

}  // namespace

PairValue coulomb_potential(const NonbondedConstants& constants, double r2, bool excluded) {
    const double inverse_r = rsqrt(std::max(r2, smallest_r2)), included = excluded ? 0 : 1;
    return to_value(
        constants.ewald
            ? ewald(mesh_correction(constants, r2), inverse_r, included, constants.ewald_shift)
            : reaction_field(r2, inverse_r, included, constants.k_rf, constants.c_rf),
        constants.coulomb_prefactor);
}

PairValue lennard_jones_potential(const NonbondedConstants& constants, LennardJones parameters,
                                  double r2) {
    const double inverse_r = rsqrt(std::max(r2, smallest_r2));
    const double six_c6 = 6 * parameters.c6, twelve_c12 = 12 * parameters.c12;
    const PowerModifier &dispersion = constants.dispersion, &repulsion = constants.repulsion;
    const PairTerm term =
        lennard_jones(six_c6, twelve_c12, square(inverse_r), dispersion.shift, repulsion.shift);
    switch (constants.lj_modifier) {
        case Modifier::force_switch:
            return to_value(force_switched(term, six_c6, twelve_c12, r2, inverse_r,
                                           constants.switch_start, dispersion.quadratic,
                                           dispersion.cubic, repulsion.quadratic, repulsion.cubic));
        case Modifier::potential_switch:
            return to_value(potential_switched(term, r2, inverse_r, constants.switch_start,
                                               constants.inverse_switch_width));
        default:
            return to_value(term);
    }
}

PairValue coulomb_grid_correction(const NonbondedConstants& constants, double r2) {
    return to_value(mesh_correction(constants, r2));
}

PairValue lennard_jones_grid_correction(const NonbondedConstants& constants, double r2) {
    return to_value(dispersion_grid_correction(r2, constants.lj_beta));
}

}  // namespace tessera
