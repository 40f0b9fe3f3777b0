#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/device.h"

namespace tessera::gpu {

/// A handle to an array on a device. Copies of the handle, and plans, keep the array alive.
template <class T>
class Buffer {
public:
    Buffer() = default;
    Buffer(Device& device, std::size_t size)
        : memory_(device.allocate(size * sizeof(T))), size_(size) {}
    Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) {
        write(values);
    }

    std::size_t size() const { return size_; }
    const std::shared_ptr<Memory>& memory() const { return memory_; }

    void write(std::span<const T> values, std::size_t first = 0) const {
        memory_->write(values.data(), first * sizeof(T), values.size_bytes());
    }
    void write_one(const T& value, std::size_t index = 0) const { write({&value, 1}, index); }

    void read_into(std::span<T> values, std::size_t first = 0) const {
        memory_->read(values.data(), first * sizeof(T), values.size_bytes());
    }
    std::vector<T> read(std::size_t first, std::size_t count) const {
        std::vector<T> values(count);
        read_into(values, first);
        return values;
    }
    std::vector<T> read() const { return read(0, size_); }
    T read_one(std::size_t index = 0) const { return read(index, 1).front(); }

    /// A range for a plan's copies.
    DeviceRange range(std::size_t first, std::size_t count) const {
        return {memory_, first * sizeof(T), count * sizeof(T)};
    }
    DeviceRange all() const { return range(0, size_); }

private:
    std::shared_ptr<Memory> memory_;
    std::size_t size_ = 0;
};

/// A handle to an array in page-locked host memory.
template <class T>
class PinnedBuffer {
public:
    PinnedBuffer() = default;
    PinnedBuffer(Device& device, std::size_t size)
        : memory_(device.allocate_pinned(size * sizeof(T))), size_(size) {}

    std::span<T> values() const { return {static_cast<T*>(memory_->data()), size_}; }
    HostRange from(std::size_t first = 0) const { return {memory_, first * sizeof(T)}; }

private:
    std::shared_ptr<PinnedMemory> memory_;
    std::size_t size_ = 0;
};

}  // namespace tessera::gpu
