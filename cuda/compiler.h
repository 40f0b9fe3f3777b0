#pragma once

#include <string>

#include "gpu/kernel_source.h"

namespace tessera::cuda {

gpu::Prelude prelude_for(const gpu::DeviceInfo& device);

/// A program in the machine code of one architecture.
class Binary {
public:
    /// Compiles with NVRTC, or loads from the cache.
    Binary(const gpu::KernelSource& source, int architecture);

    const char* cubin() const { return contents_.c_str() + contents_.find('\0') + 1; }

    /// From the kernel's launch bounds; zero if the program has no such kernel.
    int group_size(const std::string& kernel) const;

private:
    std::string contents_;  // " name size" for each kernel, a null character, and the cubin
};

}  // namespace tessera::cuda
