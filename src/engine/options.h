#pragma once

#include <optional>

#include "domain/force.h"
#include "gpu/selection.h"
#include "search/tuning.h"

namespace tessera::engine {

struct SimulationOptions {
    gpu::DeviceOptions device;
    bool deterministic = false;
    bool untuned = false;           // leaves aside what `tessera tune` has stored
    bool single_point = false;      // no step will be taken, so lists need no buffer
    std::optional<int> pme_ranks;   // empty: a cost model chooses
    search::Tuning tuning;          // make_simulation() puts a stored one in its place
    bool keeps_conditions = false;  // lists follow the state's `start`, not its present
    std::vector<domain::MakeForce> extra_forces;  // after the deck's own
};

}  // namespace tessera::engine
