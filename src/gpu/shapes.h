#pragma once

#include "gpu/capabilities.h"

namespace tessera::gpu {

/// Whether the GPU's kernels run. A CPU has its own, unless --subgroup-size asks for teams.
inline bool runs_gpu_shapes(const Capabilities& device) {
    return device.is_gpu || device.team_size > 1;
}

}  // namespace tessera::gpu
