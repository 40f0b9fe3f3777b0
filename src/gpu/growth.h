#pragma once

#include <cstddef>

#include "gpu/buffer.h"

namespace tessera::gpu {

/// What to allocate for an array that changes its size a little at every search.
constexpr std::size_t with_room_to_grow(std::size_t size) {
    return size + size / 4;
}

/// Replaces a buffer that is too small by a larger one, whose contents are zero.
template <class T>
void make_room(Device& device, Buffer<T>& buffer, std::size_t size) {
    if (!buffer.memory() || buffer.size() < size) buffer = {device, with_room_to_grow(size)};
}

}  // namespace tessera::gpu
