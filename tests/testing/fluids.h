#pragma once

#include <functional>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::testing {

struct Fluid {
    System system;
    Settings settings;
    State state;
};

using Shape = std::function<bool(Vec3)>;

/// Rigid three-site water on a jittered lattice, turned at random, wherever `shape` allows. It has
/// thermal velocities, PME and a cut-off of 0.9 nm.
Fluid make_water(const Box& box, double spacing = 0.31, const Shape& shape = {});

/// Moves each oxygen's charge to a virtual site, as in TIP4P.
Fluid with_fourth_points(Fluid water);

}  // namespace tessera::testing
