#pragma once

#include <array>
#include <memory>

#include "domain/domain.h"
#include "forces/records.h"
#include "model/settings.h"

namespace tessera::forces {

struct FusedTermTables;

/// Bonded terms, 1-4 pairs, position restraints and the electric field, in one launch.
/// The domain must outlive it.
class ListedForces {
public:
    ListedForces(const domain::Domain& domain, const System& system, const Settings& settings);

    /// Lists the fused terms of terms that this rank owns, and sets Status::listed_terms.
    void add_after_sort(gpu::Plan& plan) const;

    /// Adds to the forces of owned and halo slots, and to the potential's sums.
    void add_forces(gpu::Plan& plan, domain::Outputs outputs, int step_offset) const;

    /// What Status::listed_terms sums to over all ranks, unless a halo lacks an atom.
    std::int64_t system_total() const { return system_total_; }

private:
    gpu::Program& program_for(domain::Outputs outputs) const;
    void allocate_lists(const FusedTermTables& tables);
    gpu::Constants constants(const FusedTermTables& tables, int energy_groups) const;

    const domain::Domain& domain_;
    std::int64_t system_total_ = 0;
    int lists_ = 0, rows_per_list_ = 0, extra_owner_count_ = 0, chunks_ = 0;
    int entries_ = 0, restraint_count_ = 0;
    bool has_field_ = false;

    gpu::Buffer<int> template_starts_, extra_owners_;
    gpu::Buffer<FusedTermTemplate> templates_;
    gpu::Buffer<float4> coefficient_rows_;
    gpu::Buffer<float> cmap_patches_;
    gpu::Buffer<RestraintRecord> restraints_;
    gpu::Buffer<FieldRecord> field_;

    // This rank's entries, list after list.
    gpu::Buffer<int> list_starts_, list_sizes_, chunk_starts_;
    gpu::Buffer<TermLayout> layouts_;
    gpu::Buffer<int4> entry_slots_;
    gpu::Buffer<int> fifth_slots_;

    gpu::Constants constants_;
    std::shared_ptr<gpu::Program> list_program_;
    mutable std::array<std::shared_ptr<gpu::Program>, 3> programs_;  // by Outputs, on first use
};

}  // namespace tessera::forces
