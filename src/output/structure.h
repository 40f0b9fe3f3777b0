#pragma once

#include <string>

#include "model/system.h"
#include "output/file.h"
#include "output/frame.h"

namespace tessera::output {

/// Writes a frame as a .pdb or a .g96 if `extension` says so, and otherwise as a .gro.
void write_structure_as(const std::string& extension, File& file, const System& system,
                        const Frame& frame);

}  // namespace tessera::output
