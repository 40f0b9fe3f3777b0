#include "model/pair_physics.h"

#include <bit>

#include "model/nonbonded.h"
#include "support/arithmetic.h"

namespace tessera {

PairPhysics listed_pair_physics(const Settings& settings) {
    constexpr double no_cutoff = 1e30;
    const SoftCore& core = settings.free_energy.soft_core;
    PairPhysics physics = {.coulomb_prefactor = NonbondedConstants(settings).coulomb_prefactor,
                           .coulomb_cutoff2 = no_cutoff,
                           .lj_cutoff2 = no_cutoff,
                           .sigma6 = std::pow(core.sigma, 6)};
    if (core.form == SoftCore::Form::beutler) {
        physics.least_sigma6 = std::pow(core.least_sigma, 6);
        physics.lj_alpha = core.alpha;
        physics.coulomb_alpha = core.coulomb ? core.alpha : 0;
        physics.squares_lambda = core.power == 2 ? 1 : 0;
    } else if (core.form == SoftCore::Form::gapsys) {
        physics.lj_scale = core.lj_scale;
        physics.coulomb_scale = core.coulomb_scale;
        physics.longest_linear = settings.coulomb.cutoff;
    }
    return physics;
}

PairPhysics pair_physics(const Settings& settings) {
    const NonbondedConstants constants(settings);
    PairPhysics physics = listed_pair_physics(settings);
    physics.coulomb_cutoff2 = square(constants.coulomb_cutoff);
    physics.beta = constants.beta;
    physics.ewald_shift = constants.ewald_shift;
    physics.k_rf = constants.k_rf;
    physics.c_rf = constants.c_rf;
    physics.lj_cutoff2 = square(constants.lj_cutoff);
    physics.dispersion_shift = constants.dispersion.shift;
    physics.repulsion_shift = constants.repulsion.shift;
    physics.switches_force = constants.lj_modifier == Modifier::force_switch ? 1 : 0;
    physics.switches_potential = constants.lj_modifier == Modifier::potential_switch ? 1 : 0;
    physics.switch_start = constants.switch_start;
    physics.inverse_switch_width = constants.inverse_switch_width;
    physics.dispersion_quadratic = constants.dispersion.quadratic;
    physics.dispersion_cubic = constants.dispersion.cubic;
    physics.repulsion_quadratic = constants.repulsion.quadratic;
    physics.repulsion_cubic = constants.repulsion.cubic;
    physics.lj_beta = constants.lj_beta;
    physics.lj_grid_shift = constants.lj_grid_shift;
    return physics;
}

std::vector<double> fields_of(const PairPhysics& physics) {
    const auto fields =
        std::bit_cast<std::array<double, sizeof(physics) / sizeof(double)>>(physics);
    return {fields.begin(), fields.end()};
}

}  // namespace tessera
