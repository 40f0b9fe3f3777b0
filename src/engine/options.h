#pragma once

#include <optional>

#include "domain/force.h"
#include "gpu/selection.h"
#include "model/bias.h"
#include "search/tuning.h"

namespace tessera::engine {

/// `fastest` is compact with the narrow window on one rank, unless the system is small, and on
/// several whichever a cost model prefers.
enum class MeshKind { of_deck, compact, fastest };

struct SimulationOptions {
    gpu::DeviceOptions device;
    bool deterministic = false;
    bool untuned = false;          // leaves aside what `tessera tune` has stored
    bool single_point = false;     // no step will be taken, so lists need no buffer
    std::optional<int> pme_ranks;  // empty: a cost model chooses
    MeshKind mesh = MeshKind::of_deck;
    search::Tuning tuning;          // make_simulation() puts a stored one in its place
    bool keeps_conditions = false;  // lists follow the state's `start`, not its present
    std::vector<domain::MakeForce> extra_forces;  // after the deck's own
    std::shared_ptr<Bias> bias;
    std::shared_ptr<mpi::Transport> transport;  // null: the fastest that works
};

}  // namespace tessera::engine
