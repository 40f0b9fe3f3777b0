#pragma once

#include "gpu/device.h"

// The ceilings of a device, as measured.
namespace tessera::bench {

/// The median wall time of a plan when it is replayed back to back.
double seconds_per_run(gpu::Device& device, const gpu::Plan& plan);

/// Bytes read and written per second: the better of a plain kernel and the driver's own copy.
double copy_bandwidth(gpu::Device& device, int floats);

struct Limits {
    double copy_bytes_per_second;
    double operations_per_second;  // in single precision; a multiply-add is two
    double launch_seconds;         // of an empty kernel among others
    double host_bytes_per_second;  // between the device and page-locked memory, one way at a time
    double host_round_seconds;     // a small download, a wait for it, an upload and a launch
};

Limits measure_limits(gpu::Device& device, int floats);

}  // namespace tessera::bench
