#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "output/frame.h"
#include "output/frame_source.h"

namespace tessera::output {

/// The bytes of an XTC frame, with positions rounded to 1 / `precision` nm. A file is its frames
/// end to end.
std::string encode_xtc(const Frame& frame, double precision);

std::unique_ptr<FrameSource> xtc_frames(const std::filesystem::path& path, int atoms);

}  // namespace tessera::output
