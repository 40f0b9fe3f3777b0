#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/parameters.h"
#include "model/simulation.h"

namespace tessera::reference {

struct Evaluation {
    Potential potential;
    std::vector<Vec3> forces;
    ForceStates next_states;  // what forces remember once the step has been taken
    std::string obstacle;     // why no step can be taken from here, if so
};

/// The part of the potential that pushes an atom hardest.
struct StrongestForce {
    EnergyTerm term = energy_term::lj_short_range;
    std::vector<int> atoms;  // of that interaction; empty if nothing acts on the atom
    double force = 0;        // kJ/mol/nm

    /// A force that is not a number beats all others.
    bool yields_to(double other) const { return !std::isnan(force) && !(other <= force); }
};

/// A contribution to the potential: the twin of a domain::Force.
class Force {
public:
    virtual ~Force() = default;

    /// The terms that add_to() adds to.
    virtual std::vector<EnergyTerm> energy_terms() const { return {}; }
    virtual void declare(Parameters&) {}

    /// The state's virtual sites are in place.
    virtual void add_to(Evaluation& result, const State& state) = 0;

    /// Replaces `strongest` by any interaction that pushes the atom harder.
    virtual void find_stronger(StrongestForce& /*strongest*/, int /*atom*/, const State&) const {}
};

using Forces = std::vector<std::shared_ptr<Force>>;

}  // namespace tessera::reference
