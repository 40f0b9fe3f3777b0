#pragma once

#include <optional>
#include <vector>

#include "model/prolate.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// How the cut-off changes r^-p. With t = max(r - switch_start, 0), the force becomes
/// p (r^-(p+1) + quadratic t^2 + cubic t^3), and `shift` is added to the energy.
struct PowerModifier {
    double shift = 0;
    double quadratic = 0;  // these two are zero without force-switch
    double cubic = 0;
};

/// What the pair formulas need of the settings. Constants of a method that is not in use are zero.
struct NonbondedConstants {
    explicit NonbondedConstants(const Settings& settings);

    double coulomb_prefactor = 0;  // 1 / (4 pi epsilon_0 epsilon_r)
    double coulomb_cutoff = 0;
    bool ewald = false;  // otherwise reaction field, of which a plain cut-off is a case
    double beta = 0;
    std::optional<ProlateSplitting> prolate;  // in place of beta, with a compact mesh
    double ewald_shift = 0;                   // subtracted from 1/r, except for excluded pairs
    double k_rf = 0;
    double c_rf = 0;

    double lj_cutoff = 0;
    Modifier lj_modifier = Modifier::none;
    double switch_start = 0;
    double inverse_switch_width = 0;
    PowerModifier dispersion, repulsion;

    bool lj_pme = false;
    double lj_beta = 0;
    double lj_grid_shift = 0;  // times the grid's c6, added except for excluded pairs
};

/// For each atom type, its "charge" on the LJ-PME grid. The grid's c6 is the product of two.
std::vector<double> dispersion_charges(const LennardJonesTable& table);

}  // namespace tessera
