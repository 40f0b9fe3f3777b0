#pragma once

#include <cstdint>
#include <span>

#include "model/box.h"

namespace tessera::output {

/// One frame of a trajectory. Arrays that it lacks are empty.
struct Frame {
    std::int64_t step = 0;
    double time = 0;
    Box box;
    std::span<const Vec3> positions, velocities, forces;
    double lambda = 0;  // that of fep-lambdas; only TRR files have it
};

}  // namespace tessera::output
