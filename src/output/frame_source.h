#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "model/box.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {

/// A frame as a trajectory file has it. Any part may be missing.
struct StoredFrame {
    std::optional<std::int64_t> step;
    std::optional<double> time;
    std::optional<Box> box;
    std::vector<Vec3> positions;
};

/// The file ends in the middle of a frame.
class FrameCutShort : public std::runtime_error {
public:
    FrameCutShort() : std::runtime_error("the file ends in the middle of a frame") {}
};

/// Walks through a trajectory file of one format. A fault in the file is an InputError, which need
/// not name the file or the frame.
class FrameSource {
public:
    /// The costly part of reading a frame. It may run on any thread, while the source lives.
    using Decode = std::function<StoredFrame()>;

    virtual ~FrameSource() = default;

    /// Finds the next frame; the result is empty after the last. May throw FrameCutShort.
    virtual Decode next() = 0;

    /// The share of the file that lies before the next frame.
    virtual double share_passed() const = 0;
};

inline void require_atoms(std::int64_t in_frame, int in_deck) {
    if (in_frame != in_deck)
        throw InputError(format("it has {} atoms, and the deck has {}", in_frame, in_deck));
}

inline double share_of(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 1;
}

}  // namespace tessera::output
