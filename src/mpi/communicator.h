#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace tessera::mpi {

/// A set of ranks. Apart from exchanges, every member must make each call.
class Communicator {
public:
    /// This process alone. It needs no MPI.
    Communicator();

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_root() const { return rank_ == 0; }

    void sum(std::span<double> values) const;
    void sum(std::span<std::int64_t> values) const;
    void maximum(std::span<std::int64_t> values) const;
    bool any(bool value) const;
    void broadcast(std::span<std::byte> bytes, int from = 0) const;

    /// Every rank's bytes, by rank: on the root alone, or everywhere.
    std::vector<std::vector<std::byte>> gather(std::span<const std::byte> bytes) const;
    std::vector<std::vector<std::byte>> all_gather(std::span<const std::byte> bytes) const;

    /// Sends counts[r] to rank r, and returns what each rank sent here.
    std::vector<int> all_to_all(const std::vector<int>& counts) const;

    struct Message {
        int peer;  // may be this rank
        std::span<std::byte> bytes;
    };

    /// Sends and receives at once, and returns when all is done. Two ranks list the messages
    /// between them in the same order.
    void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives) const;

    /// The same in two parts: what this returns waits until all is done, and must be called once.
    [[nodiscard]] std::function<void()> start_exchange(const std::vector<Message>& sends,
                                                       const std::vector<Message>& receives) const;

    /// The ranks that pass the same colour, in their present order.
    Communicator split(int colour) const;

    /// The ranks that share this machine.
    Communicator on_this_node() const;

    /// Whether this rank and another can map each other's SharedMemory. Only the set of all ranks
    /// knows of any.
    bool shares_memory_with(int peer) const;

    /// Whether messages may lie in CUDA's device memory.
    bool takes_cuda_memory() const;

private:
    friend class Session;
    struct Handle;
    explicit Communicator(std::shared_ptr<const Handle> handle);

    std::shared_ptr<const Handle> handle_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace tessera::mpi
