#pragma once

#include "mpi/transport.h"

namespace tessera::mpi {

/// Two channels between the same parts of a near and a far array: there, and back.
struct RoundTrip {
    RoundTrip(Transport& transport, Transport::Purpose purpose)
        : outward(transport.make_channel(purpose)), homeward(transport.make_channel(purpose)) {}

    void connect(const Parts& near, const Parts& far, std::size_t item_bytes) const {
        outward->connect(near, far, item_bytes);
        homeward->connect(far, near, item_bytes);
    }

    Traffic traffic() const { return outward->traffic() + homeward->traffic(); }

    std::unique_ptr<Channel> outward, homeward;
};

}  // namespace tessera::mpi
