#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "mpi/communicator.h"
#include "mpi/legs.h"

namespace tessera::mpi {

/// One channel's memory on all ranks.
class Depot {
public:
    virtual ~Depot() = default;

    /// Waits until every rank's device is idle, and gives the legs their places. Returns a link for
    /// each peer whose memory is involved. If it throws, it does so on all ranks.
    virtual std::vector<Link> arrange(Legs& sent, Legs& received) = 0;
};

/// The other ranks, as a transport sees them. A replay puts a record in their place.
class Peers {
public:
    explicit Peers(Communicator among) : ranks(std::move(among)) {}
    virtual ~Peers() = default;

    /// `shared` is the way of the legs that use a peer's memory. Places start at multiples of
    /// `alignment`.
    virtual std::unique_ptr<Depot> make_depot(gpu::Device& device, Way shared,
                                              std::size_t alignment);

    using Messages = std::vector<Communicator::Message>;
    virtual void exchange(const Messages& sends, const Messages& receives) {
        ranks.exchange(sends, receives);
    }
    virtual std::function<void()> start_exchange(const Messages& sends, const Messages& receives) {
        return ranks.start_exchange(sends, receives);
    }
    virtual void meet() { ranks.barrier(); }
    virtual int own_rank() const { return ranks.rank(); }

    const Communicator ranks;
};

}  // namespace tessera::mpi
