#pragma once

#include <cstddef>
#include <vector>

#include "domain/communicator.h"
#include "gpu/buffer.h"

namespace tessera::domain {

/// So many consecutive items of a buffer, to or from one rank.
struct Parcel {
    int peer = 0;
    int items = 0;
};

using Parcels = std::vector<Parcel>;

/// One parcel for each rank whose count is not zero.
Parcels parcels_of(const std::vector<int>& counts);
int items_in(const Parcels& parcels);

/// Where each rank's items start, in a buffer that has them in order.
std::vector<int> starts_of(const std::vector<int>& counts);

/// Device buffers whose contents travel between ranks: directly where MPI takes device memory, and
/// otherwise through page-locked host memory.
class Mailbox {
public:
    Mailbox(gpu::Device& device, Communicator ranks);

    /// Plans that were recorded before must not be used again.
    void reserve(std::size_t outgoing_bytes, std::size_t incoming_bytes);

    const gpu::Buffer<std::byte>& outbox() const { return outbox_; }
    const gpu::Buffer<std::byte>& inbox() const { return inbox_; }
    bool is_direct() const { return direct_; }

    void add_exchange(gpu::Plan& plan, const Parcels& outgoing, const Parcels& incoming,
                      std::size_t item_bytes) const;

private:
    gpu::Device& device_;
    Communicator ranks_;
    gpu::Buffer<std::byte> outbox_, inbox_;
    gpu::PinnedBuffer<std::byte> staged_outbox_, staged_inbox_;
    bool direct_;
};

/// Replaces a buffer that is too small by a larger one, whose contents are zero.
template <class T>
void make_room(gpu::Device& device, gpu::Buffer<T>& buffer, std::size_t size) {
    if (!buffer.memory() || buffer.size() < size) buffer = {device, size + size / 4};
}

}  // namespace tessera::domain
