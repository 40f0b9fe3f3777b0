#pragma once

#include <memory>
#include <optional>

#include "domain/force.h"
#include "forces/private_forces.h"
#include "forces/records.h"

namespace tessera::forces {

struct FusedTermTables;

/// Bonded terms and 1-4 pairs, in one launch.
class ListedForces : public domain::Force {
public:
    ListedForces(domain::Domain& domain, const System& system, const Settings& settings);

    std::vector<domain::LinkedAtoms> linked_atoms() const override;

    /// Lists the fused terms that this rank owns, and counts them in Status::listed_terms.
    void add_after_sort(gpu::Plan& plan) const override;
    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    std::int64_t listed_terms() const override { return system_total_; }

private:
    void allocate_lists(const FusedTermTables& tables);

    const domain::Domain& domain_;
    const System& system_;
    std::int64_t system_total_ = 0;
    int lists_ = 0, rows_per_list_ = 0, extra_owner_count_ = 0, chunks_ = 0, entries_ = 0;

    gpu::Buffer<int> template_starts_, extra_owners_;
    gpu::Buffer<FusedTermTemplate> templates_;
    gpu::Buffer<float4> coefficient_rows_;
    gpu::Buffer<float> splines_;

    // This rank's entries, list after list.
    gpu::Buffer<int> list_starts_, list_sizes_, chunk_starts_;
    gpu::Buffer<TermLayout> layouts_;
    gpu::Buffer<int4> entry_slots_;
    gpu::Buffer<int> fifth_slots_;

    std::optional<PrivateForces> private_forces_;  // on a CPU
    std::shared_ptr<gpu::Program> list_program_;
    domain::ForceProgram program_;
};

}  // namespace tessera::forces
