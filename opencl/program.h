#pragma once

#include "gpu/kernel_source.h"
#include "opencl/context.h"
#include "opencl/platforms.h"

namespace tessera::opencl {

gpu::Prelude prelude_for(const FoundDevice& device);

/// Compiles a source, or loads its binary from the cache. The context and the device must outlive
/// the program. If the PTX could not be edited, loading a kernel calls `on_failed_edit`.
std::shared_ptr<gpu::Program> build_program(const Context& context, const FoundDevice& device,
                                            const gpu::KernelSource& source,
                                            const std::function<void()>& on_failed_edit);

/// True once for each kernel of PoCL, which finishes compiling it at its first launch.
bool take_first_launch(const gpu::Kernel& kernel);

/// A new kernel object, with these arguments set.
KernelHandle bind(const gpu::Kernel& kernel, const std::vector<gpu::Value>& arguments);

}  // namespace tessera::opencl
