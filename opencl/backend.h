#pragma once

#include "gpu/device.h"
#include "gpu/device_options.h"

namespace tessera::opencl {

void expect_share_of_cpu(gpu::Share share);

/// The devices of all platforms, GPUs first.
gpu::Inventory list_devices();

/// Opens a listed device, to use no more than the capabilities in `info`.
std::unique_ptr<gpu::Device> open_device(const gpu::DeviceInfo& info, gpu::Share share);

}  // namespace tessera::opencl
