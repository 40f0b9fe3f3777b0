#pragma once

#include <cstddef>
#include <vector>

#include "gpu/buffer.h"
#include "mpi/route.h"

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

/// The parcels as a route's parts, side by side in one array.
Route::Parts parts_of(const Parcels& parcels);

/// Device buffers for messages that are sent once.
class Mailbox {
public:
    /// Every rank must construct the mailbox.
    Mailbox(gpu::Device& device, const Communicator& ranks);

    /// Sizes the buffers for the parcels. The peers call too, and earlier plans become invalid.
    void address(const Parcels& outgoing, const Parcels& incoming, std::size_t item_bytes);

    const gpu::Buffer<std::byte>& outbox() const { return outbox_; }
    const gpu::Buffer<std::byte>& inbox() const { return inbox_; }

    void add_exchange(gpu::Plan& plan) const {
        route_.add_delivery(plan, outbox_.memory(), inbox_.memory());
    }

private:
    gpu::Device& device_;
    Route route_;
    gpu::Buffer<std::byte> outbox_, inbox_;
};

}  // namespace tessera::mpi
