#pragma once

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::engine {

struct Specimen {
    System system;
    Settings settings;
    State state;
};

/// The self-check's system: 400 atoms of water and peroxide in a triclinic box. It has pairs, a
/// mesh, listed terms and constraints, and nothing else that would need kernels of its own.
Specimen make_specimen();

}  // namespace tessera::engine
