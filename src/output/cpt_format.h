#pragma once

#include <string_view>

#include "model/settings.h"

// The numbers in a GROMACS checkpoint. After its header come entries, each a count, a type and the
// values. Flags in the header say which entries there are.
namespace tessera::output::cpt {

constexpr int opening_magic = 171817;
constexpr int closing_magic = 171819;

constexpr int oldest_version = 17;  // GROMACS 2018
constexpr int with_pull_history = 18;
constexpr int with_module_tree = 21;
constexpr int with_simulator_tree = 22;
constexpr int newest_version = 23;  // GROMACS 2026

/// How the name of the writing program begins, in a file that carries Tessera's checkpoint too.
constexpr std::string_view own_name = "Tessera ";

enum ValueType { integers, floats, doubles };

/// The bits of the state's flags, in the order of their entries.
enum StateEntry {
    lambdas = 0,
    box = 1,
    box_shape = 2,
    box_velocity = 3,
    last_pressure = 4,
    chain_positions = 5,
    thermostat_work = 6,
    positions = 7,
    velocities = 8,
    chain_velocities = 18,
    lambda_state = 24,
    barostat_work = 27,
    pull_centres = 28,
};

constexpr int number_of(Integrator integrator) {
    switch (integrator) {
        case Integrator::leap_frog:
            return 0;
        case Integrator::steepest_descent:
            return 1;
        case Integrator::conjugate_gradient:
            return 2;
        case Integrator::langevin:
            return 9;
        case Integrator::velocity_verlet:
            return 10;
    }
    return -1;
}

}  // namespace tessera::output::cpt
