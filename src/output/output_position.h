#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "output/file.h"

namespace tessera::output {

struct ByteRange {
    std::int64_t offset = 0;
    std::int64_t length = 0;
};

/// An output file's state at a checkpoint: enough to recognise the file and rewind it exactly.
struct OutputPosition {
    std::string suffix;  // such as ".xtc"
    std::int64_t length = 0;
    std::uint32_t tail_checksum = 0;

    /// The ranges that are later rewritten in place, and their concatenated bytes. H5MD only.
    std::vector<ByteRange> mutable_ranges;
    std::string mutable_bytes;
};

/// Syncs the file first: a checkpoint must not promise what the disk does not hold.
OutputPosition position_of(const File& file, std::vector<ByteRange> mutable_ranges = {});

/// The position that a file had when it was this long, if it has only grown since.
OutputPosition position_at(const File& file, std::int64_t length);

/// Why the file cannot be rewound to this position; empty if it can.
std::string obstacle_to_rewinding(const std::filesystem::path& path,
                                  const OutputPosition& position);

void rewind_to(const std::filesystem::path& path, const OutputPosition& position);

}  // namespace tessera::output
