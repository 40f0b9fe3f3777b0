#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "domain/force.h"
#include "mpi/peers.h"

// All that reaches one rank of a run from the others, so that it can do its part again alone.
namespace tessera::bench {

struct Recording {
    using Bytes = std::vector<std::byte>;

    /// A channel between two calls of connect().
    struct Connection {
        std::int64_t first_round = 1;
        std::vector<Bytes> arrivals;  // the receiving array after each round
    };

    bool keeps_messages = true;
    std::deque<std::deque<Connection>> channels;  // in the order in which they were made
    std::vector<Bytes> collectives;

    /// The order of a halo's atoms comes from atomics, and the returning forces are in that order.
    std::vector<std::vector<Export>> exports;
};

/// What a simulation needs to be recorded or replayed.
struct Surroundings {
    mpi::Communicator ranks;
    std::shared_ptr<mpi::Transport> transport;
    domain::MakeForce order_of_halo;
};

/// Every rank must call.
Surroundings record(Recording& recording, gpu::Device& device, const mpi::Communicator& ranks);

/// The named transport finds the recorded messages where the peers would have put them. The time
/// that it takes to put them there is added to `staging_seconds`.
Surroundings replay(const Recording& recording, std::string_view transport, gpu::Device& device,
                    const mpi::Communicator& ranks, double& staging_seconds);

}  // namespace tessera::bench
