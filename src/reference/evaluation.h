#pragma once

#include <vector>

#include "model/simulation.h"

namespace tessera::reference {

struct Evaluation {
    Potential potential;
    std::vector<Vec3> forces;
};

/// The part of the potential that pushes an atom hardest.
struct StrongestForce {
    EnergyTerm term = EnergyTerm::lj_short_range;
    std::vector<int> atoms;  // of that interaction; empty if nothing acts on the atom
    double force = 0;        // kJ/mol/nm

    /// A force that is not a number beats all others.
    bool yields_to(double other) const { return !std::isnan(force) && !(other <= force); }
};

}  // namespace tessera::reference
