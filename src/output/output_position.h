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

/// What it takes to recognise an output and put it back exactly as it was at a checkpoint.
struct OutputPosition {
    std::string suffix;  // such as ".xtc"
    std::int64_t length = 0;
    std::uint32_t tail_checksum = 0;

    /// The parts that are later rewritten in place, and their bytes end to end. Only H5MD has any.
    std::vector<ByteRange> mutable_ranges;
    std::string mutable_bytes;
};

/// Syncs the file first: a checkpoint must not promise what the disk does not hold.
OutputPosition position_of(const File& file, std::vector<ByteRange> mutable_ranges = {});

/// Why the file cannot be rewound to the output position; empty if it can.
std::string obstacle_to_rewinding(const std::filesystem::path& path,
                                  const OutputPosition& position);

void rewind_to(const std::filesystem::path& path, const OutputPosition& position);

}  // namespace tessera::output
