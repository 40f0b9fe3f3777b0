#pragma once

#include <filesystem>
#include <memory>

#include "output/frame_source.h"

namespace tessera::output {

enum class TextFormat { gro, pdb, g96 };

/// The structures that follow each other in a text file, each read as a deck's coordinates are.
std::unique_ptr<FrameSource> text_frames(const std::filesystem::path& path, TextFormat kind,
                                         int atoms);

}  // namespace tessera::output
