#pragma once

#include "gpu/device.h"
#include "gpu/guest/line.h"

namespace tessera::gpu::guest {

/// Does on `device` what the guest at the other end asks, until the line is closed. Errors go to
/// the guest.
void serve(Device& device, Line& line);

}  // namespace tessera::gpu::guest
