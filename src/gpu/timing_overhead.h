#pragma once

#include "gpu/device.h"

namespace tessera::gpu {

/// The seconds that Executable::run_timed() reports for a kernel that does nothing. A backend
/// measures them once and takes them off every command, which leaves the time of the work itself.
/// Zero on a CPU, whose kernels are long enough to need no correction.
double measure_timing_overhead(Device& device);

}  // namespace tessera::gpu
