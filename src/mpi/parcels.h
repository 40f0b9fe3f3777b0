#pragma once

#include <cstddef>
#include <vector>

#include "gpu/buffer.h"
#include "mpi/transport.h"

namespace tessera::mpi {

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

/// The parcels as a channel's parts, side by side in one array.
Parts parts_of(const Parcels& parcels);

/// Device buffers and a channel for messages that are sent once. Every rank makes every call.
class ParcelPost {
public:
    ParcelPost(gpu::Device& device, Transport& transport);

    /// Sizes the buffers for the parcels. Earlier plans become invalid.
    void address(const Parcels& outgoing, const Parcels& incoming, std::size_t item_bytes);

    const gpu::Buffer<std::byte>& outbox() const { return outbox_; }
    const gpu::Buffer<std::byte>& inbox() const { return inbox_; }

    void add_exchange(gpu::Plan& plan) const {
        channel_->add_round(plan, outbox_.memory(), inbox_.memory());
    }

private:
    gpu::Device& device_;
    std::unique_ptr<Channel> channel_;
    gpu::Buffer<std::byte> outbox_, inbox_;
};

}  // namespace tessera::mpi
