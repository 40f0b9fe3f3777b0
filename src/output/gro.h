#pragma once

#include "model/system.h"
#include "output/file.h"
#include "output/frame.h"

namespace tessera::output {

/// Appends a structure, with velocities if the frame has them.
void write_gro(File& file, const System& system, const Frame& frame);

}  // namespace tessera::output
