#pragma once

#include "deck/groups.h"
#include "deck/tpr/stored_topology.h"
#include "model/settings.h"

namespace tessera::deck::tpr {

struct RunParameters {
    std::string mdp;                // the text of an mdp file
    std::vector<IndexGroup> index;  // the groups that it names

    // What the stored restraint positions are relative to.
    RestraintScaling restraint_scaling = RestraintScaling::none;
    bool is_periodic_in_z = true;
    std::vector<Vec3> centres, centres_b;  // in box vectors: one, or one for each of comm-grps

    bool deforms = false;
};

RunParameters read_run_parameters(Stream& in, const StoredTopology& topology);

}  // namespace tessera::deck::tpr
