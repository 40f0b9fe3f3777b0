#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera {

/// Zeroed memory that other processes of the same user can map too. It is in no file system, so a
/// process that is killed leaves nothing behind.
class SharedMemory {
public:
    /// What another process needs to map the memory. Valid while the maker keeps the memory.
    struct Name {
        int process = 0;
        int file = -1;
        std::uint64_t inode = 0;
        std::size_t bytes = 0;

        bool operator==(const Name&) const = default;
    };

    // Both constructors throw std::system_error.
    explicit SharedMemory(std::size_t bytes);
    explicit SharedMemory(const Name& name);

    ~SharedMemory();
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;

    const Name& name() const { return name_; }
    void* data() const { return data_; }
    std::size_t bytes() const { return name_.bytes; }

private:
    Name name_;
    void* data_ = nullptr;
    bool is_maker_;
};

}  // namespace tessera
