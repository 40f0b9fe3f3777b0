#pragma once

#include "gpu/device_options.h"

namespace tessera::gpu {

/// The team of a device without sub-groups that runs the GPU shapes.
inline constexpr int emulated_team_size = 32;

/// Whether kernels can work in sub-groups of this size.
constexpr bool is_team_size(int size) {
    return size == 8 || size == 16 || size == 32 || size == 64;
}

/// Throws if --subgroup-size or --without has a value that no device takes.
void check_restrictions(const DeviceOptions& options);

/// A device as --subgroup-size and --without leave it.
DeviceInfo restricted(DeviceInfo device, const DeviceOptions& options);

}  // namespace tessera::gpu
