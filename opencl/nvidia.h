#pragma once

#include <string>

#include "gpu/kernel_source.h"

// What NVIDIA's OpenCL compiler needs help with.
namespace tessera::opencl {

/// Caps the registers of each KERNEL_RESIDENT in the PTX that NVIDIA's compiler makes, as the
/// prelude's markers ask.
void apply_resident_markers(std::string& ptx);

/// Makes every kernel take plain addresses in place of buffers: see AddressBook.
void take_addresses(std::string& ptx);

/// Puts file names and lines in a build log: the compiler ignores #line, and writes "<kernel>:474".
std::string with_file_names(std::string log, const gpu::KernelSource& source);

}  // namespace tessera::opencl
