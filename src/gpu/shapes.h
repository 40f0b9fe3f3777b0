#pragma once

#include "gpu/capabilities.h"

namespace tessera::gpu {

/// A CPU runs kernels of its own, unless it has been asked to form teams as a GPU does.
inline bool runs_gpu_shapes(const Capabilities& device) {
    return device.is_gpu || device.team_size > 1;
}

}  // namespace tessera::gpu
