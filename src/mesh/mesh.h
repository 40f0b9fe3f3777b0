#pragma once

#include <memory>
#include <vector>

#include "domain/domain.h"
#include "mesh/pipeline.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera::mesh {

/// The reciprocal-space part of smooth PME, for Coulomb and for LJ-PME. It adds nothing to a plan
/// if the settings have neither. The domain must outlive it, and it must outlive its plans.
class Mesh {
public:
    /// The last `dedicated_ranks` of the domain's ranks do the transform, or with 0 all of them.
    /// They are ordinary members of the domain, to which the engine gives no atoms. Collective.
    Mesh(const domain::Domain& domain, const System& system, const Settings& settings,
         int dedicated_ranks = 0);

    /// Must run before the first forces. On several ranks it moves each rank's patch of the grid,
    /// so forces must be recorded anew after it has run.
    void add_after_sort(gpu::Plan& plan) const;

    /// Adds to the forces of the owned atoms and to the potential's sums. On several ranks, an atom
    /// that leaves its patch halts every rank as a list overflow does, and a search cures it.
    void add_forces(gpu::Plan& plan, domain::Outputs outputs, int step_offset = 0) const;

    /// The two halves of add_forces(). A dedicated rank works during whatever comes between.
    void add_start(gpu::Plan& plan) const;
    void add_finish(gpu::Plan& plan, domain::Outputs outputs, int step_offset = 0) const;

    /// Of messages, in one step.
    int rounds() const;

    /// This rank's, since the last sort.
    Traffic traffic() const;

private:
    std::vector<std::unique_ptr<Pipeline>> pipelines_;
};

}  // namespace tessera::mesh
