#pragma once

#include "domain/force.h"
#include "forces/records.h"

namespace tessera::forces {

/// Position restraints and the electric field, in one launch; none if the deck has neither.
class ExternalForces : public domain::Force {
public:
    ExternalForces(domain::Domain& domain, const System& system, const Settings& settings);

    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

private:
    const domain::Domain& domain_;
    int restraint_count_ = 0;
    int work_items_ = 0;
    gpu::Buffer<RestraintRecord> restraints_;
    gpu::Buffer<FieldRecord> field_;
    domain::ForceProgram program_;
};

}  // namespace tessera::forces
