#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "model/state.h"
#include "output/frame.h"
#include "output/frame_source.h"

namespace tessera::output {

/// The bytes of a single-precision TRR frame. A file is its frames end to end.
std::string encode_trr(const Frame& frame);

/// The last whole frame with positions and velocities, or else the last with positions, in either
/// precision. Throws InputError if there is none.
State read_last_trr_frame(const std::filesystem::path& path);

/// The frames of a file in either precision, without their velocities and forces.
std::unique_ptr<FrameSource> trr_frames(const std::filesystem::path& path, int atoms);

}  // namespace tessera::output
