#pragma once

#include <optional>
#include <string>

#include "engine/options.h"
#include "model/state.h"
#include "model/system.h"

// Whether a simulation keeps the deck's mesh or takes a compact one, and who transforms it.
namespace tessera::engine {

struct MeshChoice {
    std::optional<MeshSettings> compact;  // empty: the deck's
    int dedicated_ranks = 0;
    std::string reason;  // for the log
};

/// Throws InputError if the options ask for what the deck or the ranks cannot have.
MeshChoice choose_mesh(const System& system, const Settings& deck, const Box& box,
                       const SimulationOptions& options, int ranks, bool on_gpus);

/// The compact mesh that several ranks would weigh against the deck's, if any.
std::optional<MeshSettings> candidate_mesh(const System& system, const Settings& deck,
                                           const Box& box, const SimulationOptions& options);

/// The box for which a compact mesh is chosen: the run's first, grown or shrunk in coarse steps as
/// its edges have since.
Box box_for_compact_mesh(const ListConditions& conditions);

}  // namespace tessera::engine
