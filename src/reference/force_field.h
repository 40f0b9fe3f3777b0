#pragma once

#include <memory>
#include <span>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "reference/evaluation.h"

namespace tessera::reference {

/// The whole potential in double precision. Positions may be any periodic image of each atom.
/// The system must outlive it.
class ForceField {
public:
    ForceField(const System& system, const Settings& settings);
    ~ForceField();

    /// Puts each virtual site where its parents say, beside the first of them.
    void construct_sites(const Box& box, std::span<Vec3> positions) const;

    /// Uses the state's box and positions, and its step for the electric field. Virtual sites are
    /// rebuilt in a copy, and their forces go to their parents. Positions that are not finite give
    /// a potential and forces that are NaN.
    Evaluation compute(const State& state);

    /// Looks among the listed terms and the pairs within the cut-off.
    StrongestForce strongest_force_on(int atom, const State& state) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::reference
