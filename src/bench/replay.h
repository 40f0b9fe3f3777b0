#pragma once

#include <array>

#include "deck/deck.h"
#include "engine/options.h"
#include "mpi/transport_choice.h"

namespace tessera::bench {

/// One rank alone, through one transport.
struct ReplayedRank {
    double seconds_per_step = 0;  // zero if the device cannot use the transport

    // RMS differences from the recorded run, relative to its RMS values.
    double force_error = 0;     // at the last step
    double velocity_error = 0;  // the largest at the end of any lifetime

    bool is_faithful() const { return force_error < 1e-4 && velocity_error < 1e-2; }
};

/// Times are medians over the lifetimes of pair lists, each with its search and repartitioning.
struct Replay {
    int rank = 0, atoms = 0, steps_per_lifetime = 0;
    bool has_compact_mesh = false;
    double bytes_per_step = 0;  // into the rank
    double whole_seconds_per_step = 0;
    std::array<ReplayedRank, mpi::transport_names.size()> by_transport;
};

/// Records a decomposed run, and has the rank with the most pairs do its part again alone. The
/// ranks may share a device. That rank then times the whole system too. Every rank must call.
Replay replay_slowest_rank(gpu::Device& device, const deck::Deck& deck,
                           const engine::SimulationOptions& options, const mpi::Communicator& ranks,
                           int lifetimes);

}  // namespace tessera::bench
