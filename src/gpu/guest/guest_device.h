#pragma once

#include <memory>

#include "gpu/device.h"

// Processes take turns on an NVIDIA card, and each change costs 140 us on an H100. So of the ranks
// that share a card, only one opens it. The others are its guests: their calls go to a thread of
// that rank, which makes them in queues of the guest's own.
namespace tessera::gpu::guest {

/// The device that serve() has at the other end of a line. Closes the line when it goes.
std::unique_ptr<Device> open_device(const DeviceInfo& info, const SharedMemory::Name& line);

}  // namespace tessera::gpu::guest
