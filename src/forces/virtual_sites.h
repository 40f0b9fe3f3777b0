#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/records.h"

namespace tessera::forces {

/// Virtual sites on the device, level by level where sites are built from sites. A site's parents
/// may be in the halo, so each level exchanges it. The domain must outlive this.
class VirtualSites {
public:
    VirtualSites(const domain::Domain& domain, const System& system);

    bool empty() const { return levels_ == 0; }

    /// The others need this, whenever atoms have changed slots.
    void add_after_sort(gpu::Plan& plan) const;

    /// Moves each owned site to the image of its place that is nearest to where it was. The halo's
    /// copies of the last level are left stale.
    void add_construct(gpu::Plan& plan) const;

    /// Moves the forces on sites to their parents. The halo's forces must have gone home.
    void add_spread(gpu::Plan& plan, const StepWorkload& workload) const;

private:
    const domain::Domain& domain_;
    int levels_ = 0;
    gpu::Buffer<SiteTemplate> templates_;
    gpu::Buffer<SiteParent> parents_;
    gpu::Buffer<SiteTemplate> shapes_;  // by owned slot
    gpu::Buffer<NearParents> near_;     // likewise
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::forces
