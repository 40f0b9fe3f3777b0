#pragma once

#include "cuda/context.h"
#include "gpu/device.h"
#include "gpu/shared_launch.h"

// Kernel execution.
namespace tessera::cuda {

struct Kernel final : gpu::Kernel {
    CUfunction function = nullptr;
    std::shared_ptr<void> module;
};

/// Puts a plan's work in the streams.
void submit(const Context& context, const gpu::Plan& plan);

/// Replays a plan as a graph, unless it has host actions.
/// Timing takes `timing_overhead` seconds off each command.
std::unique_ptr<gpu::Executable> prepare(const Context& context, const gpu::Plan& plan,
                                         double timing_overhead);

std::unique_ptr<gpu::SharedLaunch> share_launches(const Context& context,
                                                  const gpu::Plan::Launch& own_arguments);

}  // namespace tessera::cuda
