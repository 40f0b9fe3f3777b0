#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace tessera::mpi {

struct Handle;

/// A set of ranks. Apart from exchanges, every member must make each call.
class Communicator {
public:
    /// This process alone, without MPI.
    Communicator();

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_root() const { return rank_ == 0; }

    void sum(std::span<double> values) const;
    void sum(std::span<std::int64_t> values) const;
    void maximum(std::span<std::int64_t> values) const;
    bool any(bool value) const;
    void barrier() const { any(false); }
    void broadcast(std::span<std::byte> bytes, int from = 0) const;

    /// Every rank's bytes, by rank: gather() on the root alone, all_gather() on every rank.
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

    /// A non-blocking exchange(). The returned function waits for the messages; call it once.
    [[nodiscard]] std::function<void()> start_exchange(const std::vector<Message>& sends,
                                                       const std::vector<Message>& receives) const;

    /// The ranks that pass the same colour, in their present order.
    Communicator split(int colour) const;

    /// The ranks that share this machine.
    Communicator on_this_node() const;

    /// Whether this rank and another can map each other's SharedMemory. Always false among
    /// the ranks that on_this_node() gave.
    bool shares_memory_with(int peer) const;

    /// Whether messages may lie in CUDA's device memory.
    bool takes_cuda_memory() const;

    /// Stands between a collective call and its result, to record that or to supply it without the
    /// call. Exchanges and gather() pass it by.
    using Tap = std::function<void(std::span<std::byte> result, const std::function<void()>& call)>;
    Communicator tapped(Tap tap) const;

private:
    friend class Session;
    explicit Communicator(std::shared_ptr<const Handle> handle);

    template <class T>
    void collective(std::span<T> result, const std::function<void()>& call) const;

    std::shared_ptr<const Handle> handle_;
    Tap tap_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace tessera::mpi
