#pragma once

#include <compare>
#include <cstdint>

#include "model/settings.h"
#include "model/system.h"

// What every backend must decide in the same way about a step.
namespace tessera {

/// What a step does besides moving the atoms.
struct Duties {
    bool sample = false;
    bool thermostat = false;
    bool barostat = false;  // it feels the pressure
    bool strain = false;    // it changes the box
    bool motion_removal = false;

    bool need_pressure() const { return sample || barostat; }
    bool change_velocities() const { return thermostat || motion_removal; }
    auto operator<=>(const Duties&) const = default;
};

Duties duties_at(const Settings& settings, std::int64_t step);

/// Langevin dynamics keeps no account of the heat that it exchanges.
inline bool has_conserved_energy(const Settings& settings) {
    return settings.integrator == Integrator::leap_frog ||
           settings.integrator == Integrator::velocity_verlet;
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

}  // namespace tessera
