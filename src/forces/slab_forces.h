#pragma once

#include <cstdint>

#include "domain/all_ranks.h"
#include "domain/force.h"
#include "model/prepared_slab.h"

namespace tessera::forces {

/// Both walls, in one launch.
class Walls : public domain::Force {
public:
    Walls(domain::Domain& domain, const System& system, const Settings& settings);

    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

private:
    const domain::Domain& domain_;
    SlabSettings slab_;
    int last_group_, energy_sum_;
    gpu::Buffer<float4> coefficients_;
    domain::ForceProgram program_;
};

/// ewald-geometry = 3dc: one launch for the dipole, and one for its forces.
class DipoleCorrection : public domain::Force {
public:
    DipoleCorrection(domain::Domain& domain, const System& system, const Settings& settings);

    std::vector<domain::LinkedAtoms> linked_atoms() const override { return linked_; }
    void add_start(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    int message_rounds() const override { return domain_.ranks.size() > 1 ? 1 : 0; }

private:
    void add_sum(gpu::Plan& plan) const;

    const domain::Domain& domain_;
    DipoleConstants constants_;
    std::vector<domain::LinkedAtoms> linked_;
    gpu::Buffer<int> to_leaders_;  // by template atom
    int energy_sum_;
    gpu::Buffer<std::int64_t> dipole_;
    domain::RankTotal total_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::forces
