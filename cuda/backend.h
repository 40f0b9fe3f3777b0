#pragma once

#include "gpu/device.h"
#include "gpu/device_options.h"

namespace tessera::cuda {

/// Lists no device, and gives the reason, on a machine without NVIDIA's driver or NVRTC.
gpu::Inventory list_devices();

/// Opens a listed device, to use no more than the capabilities in `info`.
std::unique_ptr<gpu::Device> open_device(const gpu::DeviceInfo& info, gpu::Share share);

/// A device that compiles for sm_90 and runs no kernel, so needs no GPU. Null without NVRTC.
std::unique_ptr<gpu::Device> open_compiler(const gpu::DeviceOptions& options);

}  // namespace tessera::cuda
