#pragma once

#include <span>

#include "model/corrections.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "reference/force.h"

namespace tessera::reference {

/// The whole potential in double precision. Positions may be any periodic image of each atom.
/// The system must outlive it.
class ForceField {
public:
    /// `extra` follows the deck's own forces.
    ForceField(const System& system, const Settings& settings, const Forces& extra = {});

    void declare(Parameters& parameters);
    std::vector<std::string> energy_terms() const { return nothing_.energies.terms(); }

    /// Puts each virtual site where its parents say, beside the first of them.
    void construct_sites(const Box& box, std::span<Vec3> positions) const;

    /// Uses the state's box and positions, its parameters, and its step for the electric field and
    /// for lambda. Virtual sites are rebuilt in a copy, and their forces go to their parents.
    /// Positions that are not finite give a potential and forces that are NaN.
    Evaluation compute(const State& state);

    /// Looks among the listed terms and the pairs within the cut-off.
    StrongestForce strongest_force_on(int atom, const State& state) const;

private:
    State with_sites(const State& state) const;

    const System& system_;
    SlabSettings slab_;
    Forces forces_;
    Corrections corrections_;
    FreeEnergySettings free_energy_;
    Potential nothing_;  // every term, at zero
};

}  // namespace tessera::reference
