#pragma once

#include "gpu/device.h"
#include "gpu/shared_launch.h"
#include "opencl/context.h"

namespace tessera::opencl {

/// Kernel execution: binds a plan's arguments once, and replays it as a loop of commands.
/// Timing takes `timing_overhead` seconds off each command.
std::unique_ptr<gpu::Executable> prepare(Context& context, const gpu::Plan& plan,
                                         double timing_overhead);

std::unique_ptr<gpu::SharedLaunch> share_launches(const Context& context,
                                                  const gpu::Plan::Launch& own_arguments);

}  // namespace tessera::opencl
