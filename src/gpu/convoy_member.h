#pragma once

#include <memory>

#include "gpu/convoy.h"

namespace tessera::gpu {

/// The device as one member of a convoy has it. It must not outlive the convoy. Reads and writes of
/// up to `staging_bytes` join the convoy's queues; larger ones hold it up.
std::unique_ptr<Device> open_member(Convoy& convoy, int member, std::size_t staging_bytes);

}  // namespace tessera::gpu
