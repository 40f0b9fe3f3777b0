#pragma once

#include <memory>
#include <vector>

#include "domain/force.h"
#include "mesh/pipeline.h"

namespace tessera::mesh {

/// The reciprocal-space part of smooth PME, for Coulomb and for LJ-PME. It adds nothing to a plan
/// if the settings have neither, and it must outlive its plans.
class Mesh : public domain::Force {
public:
    /// The last `dedicated_ranks` of the domain's ranks do the transform, or with 0 all of them.
    /// They are ordinary members of the domain, to which the engine gives no atoms. A compact
    /// mesh has no such ranks: each transforms all of it. Collective.
    Mesh(domain::Domain& domain, const System& system, const Settings& settings,
         int dedicated_ranks = 0, bool box_may_be_skewed = true);

    /// On several ranks this moves each rank's patch of the grid, so forces must be recorded anew
    /// after it has run.
    void add_after_sort(gpu::Plan& plan) const override;

    /// A dedicated rank works during whatever comes between start and finish. On several ranks, an
    /// atom that leaves its patch halts every rank as a list overflow does, and a search cures it.
    void add_start(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

    int message_rounds() const override;
    Traffic traffic() const override;

    /// The first grid, on a single rank.
    std::optional<WholeGrid> whole_grid() const { return pipelines_.at(0)->whole_grid(); }

private:
    std::vector<std::unique_ptr<Pipeline>> pipelines_;
};

}  // namespace tessera::mesh
