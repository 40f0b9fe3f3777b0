#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mpi/transport.h"

namespace tessera::mpi {

/// How the bytes of one part travel.
enum class Way {
    own,            // they stay on this rank's device
    device_memory,  // the sender writes them into the receiver's device memory
    host_memory,    // the receiver reads them from the sender's host memory
    staged,         // MPI carries them between two ranks' host memories
    direct          // MPI carries them between the arrays themselves
};

/// Memory in which messages rest, on a device or on the host.
struct Region {
    std::shared_ptr<gpu::Memory> on_device;
    std::shared_ptr<gpu::PinnedMemory> on_host;

    std::size_t bytes() const;

    /// As this rank's kernels see it.
    std::int64_t address(std::size_t offset) const;
};

/// Buffers for one message, which the rounds use in turn.
struct Place {
    Region region;
    std::size_t offset = 0;
    std::size_t stride = 0;
    int buffers = 1;

    std::size_t offset_in_round(std::int64_t round) const {
        return offset + static_cast<std::size_t>(round % buffers) * stride;
    }
};

/// A part on its way. Its offset is in the channel's array, and counts bytes.
struct Leg {
    int peer = 0;
    Way way = Way::own;
    std::size_t offset = 0, bytes = 0;
    Place place;
};
using Legs = std::vector<Leg>;

/// Two ranks with legs between them count their rounds for each other.
struct Link {
    int peer = 0;
    Place raised;   // this rank's count, in the peer's memory
    Place awaited;  // the peer's count
};

/// Leaves out the empty parts.
Legs legs_of(const Parts& parts, std::size_t item_bytes,
             const std::function<Way(int peer, std::size_t bytes)>& way_to);

/// The legs that go any of these ways.
std::vector<Leg*> going(Legs& legs, std::initializer_list<Way> ways);

/// The ranks, in order, with which any leg goes this way.
std::vector<int> peers_by(Way way, const Legs& sent, const Legs& received);

/// Sets the offsets of the legs' places, one after another from `start`, and returns their end.
/// With `shares_repeats`, the same bytes for several readers are there once.
std::size_t line_up(const std::vector<Leg*>& legs, std::size_t start, std::size_t alignment,
                    bool shares_repeats);

Traffic traffic_of(const Legs& received);

}  // namespace tessera::mpi
