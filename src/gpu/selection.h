#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/device.h"

namespace tessera::gpu {

/// The command line's device options.
struct DeviceOptions {
    std::string backend = "auto";      // or "opencl", "cuda", "reference"
    std::vector<int> devices;          // empty for the fastest
    std::optional<int> subgroup_size;  // zero for none
    std::vector<std::string> without;  // such as "float-atomics" or "large-groups"
    bool skips_self_check = false;
};

/// One of the equal parts of a CPU device. A device that cannot be split is opened whole.
struct Share {
    int index = 0;
    int compute_units = 0;  // of each part; zero for the whole device
};

/// Tells drivers that have not started yet how many threads this process can use.
void expect_share_of_cpu(Share share);

/// The backends in this binary, not counting the reference.
std::vector<std::string> built_backends();

/// What a backend finds on this machine.
struct Inventory {
    std::vector<DeviceInfo> devices;  // by id
    std::string why_empty;
};
Inventory list_devices(const std::string& backend);

/// The devices of a backend that a run takes by default, the fastest first.
std::vector<DeviceInfo> best_devices(std::vector<DeviceInfo> devices);

/// The devices that the options ask for: those named, or else all that are as good as the best.
/// None means the reference backend, by choice or because "auto" found nothing.
std::vector<DeviceInfo> choose_devices(const DeviceOptions& options);

/// Opens the first of choose_devices(). Null means the reference backend.
std::unique_ptr<Device> open_device(const DeviceOptions& options);
std::unique_ptr<Device> open_device(const DeviceInfo& info, const DeviceOptions& options,
                                    Share share = {});

}  // namespace tessera::gpu
