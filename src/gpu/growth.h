#pragma once

#include <cstddef>
#include <utility>

#include "gpu/buffer.h"

namespace tessera::gpu {

/// What to allocate for an array that changes its size a little at every search.
constexpr std::size_t with_room_to_grow(std::size_t size) {
    return size + size / 4;
}

/// Replaces a buffer that is too small by a larger one, whose contents are zero. Returns whether it
/// did.
template <class T>
bool make_room(Device& device, Buffer<T>& buffer, std::size_t size) {
    if (buffer.memory() && buffer.size() >= size) return false;
    buffer = {device, with_room_to_grow(size)};
    return true;
}

/// Lets plans outlive a search. They are recorded with buffers and launch sizes that have room to
/// spare, and stay valid until one of those has to grow.
class Headroom {
public:
    explicit Headroom(Device& device) : device_(device) {}

    template <class T>
    void make_room(Buffer<T>& buffer, std::size_t size) {
        has_grown_ |= gpu::make_room(device_, buffer, size);
    }

    void make_room(std::size_t& bound, std::size_t size) {
        if (size <= bound) return;
        bound = with_room_to_grow(size);
        note_growth();
    }

    void note_growth() { has_grown_ = true; }

    /// Whether anything has grown since the last call.
    bool take_growth() { return std::exchange(has_grown_, false); }

private:
    Device& device_;
    bool has_grown_ = false;
};

}  // namespace tessera::gpu
