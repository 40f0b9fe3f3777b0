#pragma once

#include <optional>
#include <vector>

#include "alchemy/perturbed_pair_list.h"
#include "domain/force.h"
#include "mesh/pipeline.h"

namespace tessera::alchemy {

/// The atoms whose charges differ between the states.
std::vector<ChargeChange> charge_changes(const System& system);

/// Perturbed pairs and terms with dH/dl and the foreign energies, in one launch. Given the grid of
/// a single mesh with the charges at the present lambda, it also adds what that lacks.
class PerturbedForces : public domain::Force {
public:
    PerturbedForces(domain::Domain& domain, const System& system, const Settings& settings,
                    const PerturbedPairList& pairs, const std::optional<mesh::WholeGrid>& grid);

    std::vector<domain::LinkedAtoms> linked_atoms() const override { return linked_; }

    // Several ranks need their halos. One rank needs the mesh's potential, whose lane has time
    // left.
    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

private:
    void add_launch(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;

    const domain::Domain& domain_;
    const PerturbedPairList& pairs_;
    std::vector<domain::LinkedAtoms> linked_;
    int term_count_ = 0, change_count_ = 0;
    gpu::Buffer<PerturbedTermRecord> terms_;
    gpu::Buffer<ChargeChange> changes_;
    gpu::Buffer<float2> lj_table_;
    gpu::Buffer<float> foreign_lambdas_, splines_, potential_;
    domain::ForceProgram program_;
};

}  // namespace tessera::alchemy
