#pragma once

#include <vector>

#include "gpu/capabilities.h"
#include "opencl/api.h"

// Platform detection: which devices exist, and what each can do.
namespace tessera::opencl {

/// The extensions by which a device's sub-groups and atomics are reached.
enum class Extensions { none, nvidia, amd, intel, khronos };

struct FoundDevice {
    cl_platform_id platform = nullptr;
    cl_device_id handle = nullptr;
    gpu::DeviceInfo info;
    Extensions extensions = Extensions::none;
    bool vector_atomics = false;
    bool has_standard_float_atomics = false;

    bool is_pocl() const { return info.platform == "Portable Computing Language"; }
};

/// Every usable device, by id: GPUs first, whatever the order of the platforms.
std::vector<FoundDevice> find_devices();

}  // namespace tessera::opencl
