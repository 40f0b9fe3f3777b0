#pragma once

#include <string>

namespace tessera::opencl {

/// Caps the registers of each KERNEL_RESIDENT in the PTX that NVIDIA's compiler makes, as the
/// prelude's markers ask. Returns whether there was any.
bool apply_resident_markers(std::string& ptx);

}  // namespace tessera::opencl
