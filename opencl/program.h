#pragma once

#include "gpu/kernel_source.h"
#include "opencl/context.h"
#include "opencl/platforms.h"

namespace tessera::opencl {

gpu::Prelude prelude_for(const FoundDevice& device);

/// Compiles a source, or loads it from the cache. The device must outlive the program.
std::shared_ptr<gpu::Program> build_program(const Context& context, const FoundDevice& device,
                                            const gpu::KernelSource& source);

/// A new kernel object, with these arguments set.
KernelHandle bind(const gpu::Kernel& kernel, const std::vector<gpu::Value>& arguments);

}  // namespace tessera::opencl
