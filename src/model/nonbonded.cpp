#include "model/nonbonded.h"

#include "model/ewald.h"
#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera {
namespace {

PowerModifier modifier_of(int power, const VanDerWaalsSettings& settings) {
    const double end = settings.cutoff, start = settings.switch_start, width = end - start;
    const double at_cutoff = std::pow(end, -power);
    if (settings.modifier == Modifier::potential_shift) return {.shift = -at_cutoff};
    if (settings.modifier != Modifier::force_switch) return {};

    // The force and its slope vanish at the cut-off.
    const double scale = at_cutoff / square(end * width);
    const double quadratic = scale * ((power + 1) * start - (power + 4) * end);
    const double cubic = scale * ((power + 3) * end - (power + 1) * start) / width;
    const double work = power * std::pow(width, 3) * (quadratic / 3 + cubic * width / 4);
    return {work - at_cutoff, quadratic, cubic};
}

double reaction_field_strength(const CoulombSettings& coulomb) {
    const double inside = coulomb.epsilon_r, outside = coulomb.epsilon_rf;
    const double contrast = outside == 0 ? 0.5 : (outside - inside) / (2 * outside + inside);
    return contrast / std::pow(coulomb.cutoff, 3);
}

}  // namespace

NonbondedConstants::NonbondedConstants(const Settings& settings) {
    const CoulombSettings& coulomb = settings.coulomb;
    const bool shifted = coulomb.modifier == Modifier::potential_shift;
    coulomb_prefactor = coulomb.epsilon_r == 0 ? 0 : units::coulomb / coulomb.epsilon_r;
    coulomb_cutoff = coulomb.cutoff;
    ewald = coulomb.method == Electrostatics::pme;
    if (ewald && settings.mesh.is_compact()) {
        prolate.emplace(settings.mesh.splitting_bandwidth, coulomb_cutoff);
    } else if (ewald) {
        beta = coulomb_splitting(coulomb_cutoff, coulomb.ewald_tolerance);
        if (shifted) ewald_shift = std::erfc(beta * coulomb_cutoff) / coulomb_cutoff;
    } else if (coulomb.method == Electrostatics::reaction_field) {
        k_rf = reaction_field_strength(coulomb);
        c_rf = 1 / coulomb_cutoff + k_rf * square(coulomb_cutoff);
    } else if (shifted) {
        c_rf = 1 / coulomb_cutoff;
    }

    const VanDerWaalsSettings& lj = settings.van_der_waals;
    lj_cutoff = lj.cutoff;
    lj_modifier = lj.modifier;
    if (lj_modifier == Modifier::force_switch || lj_modifier == Modifier::potential_switch) {
        switch_start = lj.switch_start;
        inverse_switch_width = 1 / (lj_cutoff - switch_start);
    }
    dispersion = modifier_of(6, lj);
    repulsion = modifier_of(12, lj);

    lj_pme = lj.pme;
    if (lj_pme) {
        lj_beta = dispersion_splitting(lj_cutoff, lj.ewald_tolerance);
        lj_grid_shift = (1 - dispersion_screening(lj_beta * lj_cutoff)) * dispersion.shift;
    }
}

std::vector<double> dispersion_charges(const LennardJonesTable& table) {
    std::vector<double> charges(table.types);
    for (int type = 0; type < table.types; ++type) charges[type] = std::sqrt(table(type, type).c6);
    return charges;
}

}  // namespace tessera
