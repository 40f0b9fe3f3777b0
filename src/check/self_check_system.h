#pragma once

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::check {

struct SelfCheckSystem {
    System system;
    Settings settings;
    State state;
};

/// The self-check's system: 400 atoms of water and peroxide in a triclinic box. It has pairs, a
/// mesh, listed terms and constraints, and nothing else that would need kernels of its own.
SelfCheckSystem make_self_check_system();

}  // namespace tessera::check
