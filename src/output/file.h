#pragma once

#include <filesystem>

#include "support/checksum.h"
#include "support/file.h"

namespace tessera::output {

/// Renames an existing file to #NAME.N#, as GROMACS does, and says so.
void back_up(const std::filesystem::path& path);

}  // namespace tessera::output
