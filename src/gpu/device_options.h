#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/capabilities.h"

namespace tessera::gpu {

/// The command line's device options.
struct DeviceOptions {
    std::string backend = "auto";      // or "opencl", "cuda", "reference"
    std::vector<int> devices;          // empty for the fastest
    std::optional<int> subgroup_size;  // zero for none
    std::vector<std::string> without;  // such as "float-atomics" or "large-groups"
    bool skips_self_check = false;
    std::vector<DeviceInfo> failed;  // their kind is passed over, unless a device is named
};

/// One of the equal parts of a CPU device. A device that cannot be split is opened whole.
struct Share {
    int index = 0;
    int compute_units = 0;  // of each part; zero for the whole device
};

/// What a backend finds on this machine.
struct Inventory {
    std::vector<DeviceInfo> devices;  // by id
    std::string why_empty;
};

}  // namespace tessera::gpu
