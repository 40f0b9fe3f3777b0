#pragma once

#include "domain/force.h"
#include "forces/records.h"
#include "model/prepared_terms.h"

namespace tessera::forces {

/// Distance restraints, in one launch; none if the deck has none. They are no listed terms, since
/// one may join any number of atoms.
class DistanceRestraints : public domain::Force {
public:
    DistanceRestraints(domain::Domain& domain, const System& system);

    std::vector<domain::LinkedAtoms> linked_atoms() const override;
    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

private:
    const domain::Domain& domain_;
    std::vector<DistanceRestraint> restraints_;
    int energy_sum_ = NO_SUM;
    gpu::Buffer<DistanceRestraintRecord> records_;
    gpu::Buffer<int2> pairs_;
    domain::ForceProgram program_;
};

}  // namespace tessera::forces
