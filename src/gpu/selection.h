#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/device.h"
#include "gpu/device_options.h"

namespace tessera::gpu {

/// Tells drivers that have not started yet how many threads this process can use.
void expect_share_of_cpu(Share share);

/// The backends in this binary, not counting the reference.
std::vector<std::string> built_backends();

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

/// Another user of an open device, with queues of its own, for another thread. It shares the
/// device's compiled programs, and must not outlive it. Its kernels reckon with so many compute
/// units.
std::unique_ptr<Device> open_sibling(Device& device, int compute_units);

}  // namespace tessera::gpu
