#include "deck/refusals.h"

#include <algorithm>

#include "deck/limits.h"

namespace tessera::deck {

void refuse_combinations(const Mdp& mdp, const Settings& settings) {
    const auto refuse_if = [&](bool condition, std::string_view option, std::string_view why) {
        if (condition) mdp.reject(option, why);
    };
    const CoulombSettings& coulomb = settings.coulomb;
    const VanDerWaalsSettings& vdw = settings.van_der_waals;
    const ThermostatSettings& thermostat = settings.thermostat;
    const BarostatSettings& barostat = settings.barostat;

    refuse_if(vdw.cutoff > coulomb.cutoff, "rvdw", "it must not exceed rcoulomb");
    refuse_if(vdw.cutoff < coulomb.cutoff && coulomb.method != Electrostatics::pme, "rvdw",
              "it may be below rcoulomb only with coulombtype = PME");
    refuse_if(
        vdw.pme && vdw.modifier != Modifier::none && vdw.modifier != Modifier::potential_shift,
        "vdw-modifier", "vdwtype = PME takes only potential-shift or none");
    refuse_if(vdw.cutoff < coulomb.cutoff && vdw.pme, "rvdw",
              "it must equal rcoulomb with vdwtype = PME");
    refuse_if(settings.mesh.order < 4 || settings.mesh.order > 6, "pme-order",
              "Tessera supports orders 4 to 6");

    const std::string too_long = format("the limit is {}", limits::solver_length);
    refuse_if(settings.constraints.lincs_order > limits::solver_length, "lincs-order", too_long);
    refuse_if(settings.constraints.lincs_iterations > limits::solver_length, "lincs-iter",
              too_long);
    refuse_if(thermostat.chain_length > limits::solver_length, "nh-chain-length", too_long);

    refuse_if(settings.generate_velocities && settings.continuation, "gen-vel",
              "new velocities contradict continuation = yes");
    refuse_if(settings.motion_removal == MotionRemoval::angular && settings.periodic_molecules,
              "comm-mode", "periodic molecules have no rotation to remove");
    refuse_if(thermostat.method == Thermostat::nose_hoover &&
                  std::ranges::any_of(thermostat.baths,
                                      [](const HeatBath& bath) {
                                          return bath.coupling_time > 0 && bath.temperature == 0 &&
                                                 bath.annealing == Annealing::none;
                                      }),
              "ref-t", "Nose-Hoover needs temperatures above zero");

    const bool c_rescale = barostat.method == Barostat::c_rescale;
    refuse_if(c_rescale && barostat.coupling == BoxCoupling::anisotropic, "pcoupltype",
              "C-rescale is isotropic or semiisotropic");
    refuse_if(c_rescale && thermostat.method == Thermostat::none &&
                  settings.integrator != Integrator::langevin,
              "pcoupl", "it needs a temperature, from a thermostat or from integrator = sd");
}

}  // namespace tessera::deck
