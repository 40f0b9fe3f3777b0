#pragma once

#include <vector>

#include "cuda/api.h"
#include "gpu/capabilities.h"

// Platform detection: which devices exist, and what each can do.
namespace tessera::cuda {

struct FoundDevice {
    CUdevice handle = 0;
    int architecture = 0;  // 90 for sm_90
    gpu::DeviceInfo info;
};

/// The devices that NVRTC can compile for, by id. Throws, saying why, if there are none.
std::vector<FoundDevice> find_devices();

/// What every CUDA device can do.
gpu::DeviceInfo common_info();

}  // namespace tessera::cuda
