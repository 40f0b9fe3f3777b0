#pragma once

#include "deck/tpr/run_parameters.h"
#include "model/box.h"

namespace tessera::deck::tpr {

/// What a .tpr file holds, whether or not Tessera can run it.
struct Contents {
    int version = 0;
    Box box;
    Matrix3 box_velocity{};
    StoredTopology topology;
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;  // may be empty
    RunParameters parameters;
};

/// The bytes must outlive the result. Throws Unreadable.
Contents decode(std::string_view bytes);

}  // namespace tessera::deck::tpr
