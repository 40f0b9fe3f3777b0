#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::reference {

struct Evaluation {
    Potential potential;       // with every analytic correction
    std::vector<Vec3> forces;  // zero on virtual sites, whose forces have gone to their parents
};

/// The part of the potential that pushes an atom hardest.
struct StrongestForce {
    EnergyTerm term = EnergyTerm::lj_short_range;
    std::vector<int> atoms;  // of that interaction; empty if nothing acts on the atom
    double force = 0;        // kJ/mol/nm
};

/// The whole potential in double precision. Positions may be any periodic image of each atom.
/// The system must outlive it.
class ForceField {
public:
    ForceField(const System& system, const Settings& settings);
    ~ForceField();

    /// Puts each virtual site where its parents say, beside the first of them.
    void construct_sites(const Box& box, std::span<Vec3> positions) const;

    /// Uses the state's box and positions, and its step for the electric field. Virtual sites are
    /// rebuilt in a copy. Positions that are not finite give a potential and forces that are NaN.
    Evaluation compute(const State& state);

    /// Looks among the listed terms and the pairs within the cut-off.
    StrongestForce strongest_force_on(int atom, const State& state) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::reference
