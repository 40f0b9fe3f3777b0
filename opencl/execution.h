#pragma once

#include "gpu/device.h"
#include "opencl/context.h"

namespace tessera::opencl {

/// Kernel execution: binds a plan's arguments once, and replays it as a loop of commands.
/// Timing takes `timing_overhead` seconds off each command.
std::unique_ptr<gpu::Executable> prepare(Context& context, const gpu::Plan& plan,
                                         double timing_overhead);

}  // namespace tessera::opencl
