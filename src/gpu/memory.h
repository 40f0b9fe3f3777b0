#pragma once

#include <array>
#include <cstddef>

namespace tessera::gpu {

/// Throws unless `size` bytes from `offset` lie within `capacity`.
void check_range(std::size_t offset, std::size_t size, std::size_t capacity);

/// An allocation on a device, zeroed at first.
class Memory {
public:
    virtual ~Memory() = default;
    virtual std::size_t bytes() const = 0;

    /// CUDA's device pointer, for MPI and for other ranks' kernels. Null on other backends.
    virtual void* address() const { return nullptr; }

    // Blocking copies, ordered after all work that was submitted before.
    virtual void write(const void* from, std::size_t offset, std::size_t size) = 0;
    virtual void read(void* to, std::size_t offset, std::size_t size) const = 0;
};

/// What another process needs to map a device's memory.
using MemoryName = std::array<char, 64>;

/// Page-locked host memory, which plans copy to and from without waiting.
class PinnedMemory {
public:
    virtual ~PinnedMemory() = default;
    virtual void* data() const = 0;
    virtual std::size_t bytes() const = 0;

    /// Where kernels find it, on a device with Capabilities::has_mailboxes.
    virtual void* address() const { return data(); }
};

}  // namespace tessera::gpu
