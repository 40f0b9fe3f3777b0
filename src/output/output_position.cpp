#include "output/output_position.h"

#include <algorithm>

#include "support/format.h"

namespace tessera::output {
namespace {

// Only a file's tail is checksummed: all of it would take minutes, and a crash damages the end.
constexpr std::int64_t checked_bytes = 1 << 20;

/// Mutable ranges count as zeros.
std::uint32_t tail_checksum(const File& file, const OutputPosition& position) {
    const std::int64_t start = std::max<std::int64_t>(0, position.length - checked_bytes);
    std::string tail = file.read(start, position.length - start);
    const auto place = [&](std::int64_t offset) {
        return tail.begin() + std::clamp<std::int64_t>(offset - start, 0, std::ssize(tail));
    };
    for (const ByteRange& range : position.mutable_ranges) {
        std::fill(place(range.offset), place(range.offset + range.length), '\0');
    }
    return checksum(tail);
}

}  // namespace

OutputPosition position_of(const File& file, std::vector<ByteRange> mutable_ranges) {
    file.sync();
    OutputPosition position{.suffix = file.path().extension(),
                            .length = file.size(),
                            .mutable_ranges = std::move(mutable_ranges)};
    for (const ByteRange& range : position.mutable_ranges) {
        position.mutable_bytes += file.read(range.offset, range.length);
    }
    position.tail_checksum = tail_checksum(file, position);
    return position;
}

OutputPosition position_at(const File& file, std::int64_t length) {
    OutputPosition position{.suffix = file.path().extension(), .length = length};
    position.tail_checksum = tail_checksum(file, position);
    return position;
}

std::string obstacle_to_rewinding(const std::filesystem::path& path,
                                  const OutputPosition& position) {
    if (!std::filesystem::exists(path)) return format("{} is missing", path.string());
    const File file(path, File::Mode::read);
    if (file.size() < position.length) {
        return format("{} has {} bytes, but had {} at the checkpoint", path.string(), file.size(),
                      position.length);
    }
    if (tail_checksum(file, position) != position.tail_checksum) {
        return format("{} has been changed, or belongs to another run", path.string());
    }
    return {};
}

void rewind_to(const std::filesystem::path& path, const OutputPosition& position) {
    File file(path, File::Mode::write);
    std::string_view bytes = position.mutable_bytes;
    for (const ByteRange& range : position.mutable_ranges) {
        file.write(range.offset, bytes.substr(0, range.length));
        bytes = bytes.substr(range.length);
    }
    file.truncate(position.length);
}

}  // namespace tessera::output
