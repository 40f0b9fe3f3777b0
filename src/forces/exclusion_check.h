#pragma once

#include "domain/force.h"
#include "forces/records.h"

namespace tessera::forces {

/// Halts the device at a search if an excluded pair that the mesh acts on has parted beyond the
/// cut-off, where the pair list no longer takes the mesh's share out.
class ExclusionCheck : public domain::Force {
public:
    ExclusionCheck(const domain::Domain& domain, const System& system, const Settings& settings);

    std::vector<domain::LinkedAtoms> linked_atoms() const override { return linked_; }
    void add_after_sort(gpu::Plan& plan) const override;

private:
    const domain::Domain& domain_;
    std::vector<domain::LinkedAtoms> linked_;
    gpu::Buffer<int> starts_;  // by template atom
    gpu::Buffer<ExcludedPartner> partners_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::forces
