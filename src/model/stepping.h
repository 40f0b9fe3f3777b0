#pragma once

#include <compare>
#include <cstdint>

#include "model/box.h"
#include "model/settings.h"
#include "model/system.h"

// What every backend must decide in the same way about a step.
namespace tessera {

/// What a step must do besides computing forces and moving the atoms: all that sets one step's plan
/// apart from another's.
struct StepWorkload {
    // What the forces add to the potential's sums. Energies come only with the virial.
    bool virial = false;
    bool energies = false;  // with free energy, dH/dl and the foreign energies too

    bool prune = false;
    bool sample = false;
    bool thermostat = false;
    bool barostat = false;  // measures the pressure
    bool strain = false;    // changes the box
    bool motion_removal = false;
    bool completes_velocities = false;  // velocity Verlet's half kick of the step before

    bool needs_pressure() const { return sample || barostat; }
    bool changes_velocities() const { return thermostat || motion_removal; }
    auto operator<=>(const StepWorkload&) const = default;
};

inline constexpr StepWorkload forces_only = {};
inline constexpr StepWorkload forces_and_energies = {.virial = true, .energies = true};

/// What the settings ask of a step. A step that is `measured` takes a sample whatever its number.
StepWorkload workload_at(const Settings& settings, std::int64_t step, bool measured = false);

/// The parameter that holds a heat bath's temperature: "ref-t:" and its group's name. A bath that
/// is annealed has none.
std::string temperature_parameter(const System& system, int bath);

/// Tells a user that the box has shrunk too far.
std::string box_too_small(const Box& box, const Settings& settings);

/// Langevin dynamics keeps no account of the heat that it exchanges.
inline bool has_conserved_energy(const Settings& settings) {
    return settings.integrator == Integrator::leap_frog ||
           settings.integrator == Integrator::velocity_verlet;
}

/// How fast slow growth moves lambda. A minimiser has no time.
inline double lambda_per_time(const Settings& settings) {
    return settings.minimises() ? 0 : settings.free_energy.lambda_per_step / settings.time_step;
}

/// How hard LINCS works on a system's coupled constraints.
struct LincsEffort {
    int sweeps = 0;
    double tolerance = 0;  // a larger relative error in a length is a constraint failure
};

LincsEffort lincs_effort(const System& system, const ConstraintSettings& settings);

/// Starting coordinates can be much further from their constraints than a step leaves them, so
/// they are constrained this many times.
inline constexpr int starting_constraint_rounds = 4;

/// Then wholly frozen atoms keep this share of their inverse mass, so that they move only to meet
/// the constraints among themselves.
inline constexpr double starting_share_of_frozen = 1e-6;

}  // namespace tessera
