#include "mpi/parcels.h"

#include <numeric>

#include "gpu/growth.h"
#include "support/arithmetic.h"

namespace tessera::mpi {

Parcels parcels_of(const std::vector<int>& counts) {
    Parcels parcels;
    for (int peer = 0; peer < size_of(counts); ++peer) {
        if (counts[peer] > 0) parcels.push_back({peer, counts[peer]});
    }
    return parcels;
}

int items_in(const Parcels& parcels) {
    int items = 0;
    for (const Parcel& parcel : parcels) items += parcel.items;
    return items;
}

std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    return starts;
}

Parts parts_of(const Parcels& parcels) {
    Parts parts;
    std::size_t offset = 0;
    for (const Parcel& parcel : parcels) {
        parts.push_back({parcel.peer, offset, static_cast<std::size_t>(parcel.items)});
        offset += parcel.items;
    }
    return parts;
}

ParcelPost::ParcelPost(gpu::Device& device, Transport& transport)
    : device_(device), channel_(transport.make_channel(Transport::Purpose::halos)) {}

void ParcelPost::address(const Parcels& outgoing, const Parcels& incoming, std::size_t item_bytes) {
    channel_->connect(parts_of(outgoing), parts_of(incoming), item_bytes);
    gpu::make_room(device_, outbox_, items_in(outgoing) * item_bytes);
    gpu::make_room(device_, inbox_, items_in(incoming) * item_bytes);
}

}  // namespace tessera::mpi
