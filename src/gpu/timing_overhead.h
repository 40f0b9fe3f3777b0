#pragma once

#include "gpu/device.h"

namespace tessera::gpu {

/// The seconds that Executable::run_timed() reports for a kernel that does nothing. A backend
/// measures this overhead once, and subtracts it from every command's time.
/// Zero on a CPU, whose kernels are long enough to need no correction.
double measure_timing_overhead(Device& device);

}  // namespace tessera::gpu
