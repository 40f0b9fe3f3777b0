#pragma once

#include <filesystem>
#include <memory>

#include "output/frame_source.h"

namespace tessera::output {

/// The frames of the particle group "system" of an H5MD file, or else of its first with positions.
std::unique_ptr<FrameSource> h5md_frames(const std::filesystem::path& path, int atoms);

}  // namespace tessera::output
