#include "gpu/memory.h"

#include <stdexcept>

#include "support/format.h"

namespace tessera::gpu {

void check_range(std::size_t offset, std::size_t size, std::size_t capacity) {
    if (offset > capacity || size > capacity - offset) {
        throw std::out_of_range(
            format("{} bytes at offset {} do not fit a buffer of {}", size, offset, capacity));
    }
}

}  // namespace tessera::gpu
