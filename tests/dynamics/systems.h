#pragma once

#include "testing/fluids.h"

// Small systems with every kind of constraint.
namespace tessera::testing {

/// About 120 atoms in a triclinic box, with a smooth potential: rigid waters, stars of every size,
/// a chain with a triangle of constraints, a virtual site and lone atoms. The chains form one
/// thermostat group and motion group, and the other molecules another.
Fluid make_mixture();

/// One molecule of 600 constrained atoms, which needs several blocks of LINCS.
Fluid make_polymer();

/// Atoms that do not interact.
Fluid make_ideal_gas(int atoms, double edge);

/// Couples every thermostat group at 300 K.
void heat(Fluid& fluid, Thermostat method, double coupling_time, int interval);
void press(Fluid& fluid, Barostat method, BoxCoupling coupling, double coupling_time, int interval);

/// The largest relative error of a constrained length, and the fastest that one changes (nm/ps).
struct ConstraintErrors {
    double length = 0, rate = 0;
};
ConstraintErrors constraint_errors(const System& system, const State& state);

/// The largest distance between an atom's positions, and between its velocities, in two states.
double position_difference(const State& first, const State& second);
double velocity_difference(const State& first, const State& second);

}  // namespace tessera::testing
