#pragma once

#include <functional>
#include <vector>

#include "mesh/interpolation.h"

namespace tessera::mesh {

/// After each sort, moves a rank's patch to where its atoms are, and learns the other ranks'.
class PatchSurvey {
public:
    PatchSurvey(const domain::Domain& domain, const GridSource& grid_source,
                Interpolation& interpolation);

    /// `connect` runs on the host, with every rank's patch.
    void add_after_sort(gpu::Plan& plan, std::function<void(const std::vector<Patch>&)> connect);

private:
    Patch cover_own_atoms();

    const domain::Domain& domain_;
    Extent points_;
    int order_;
    double cell_stretch_;
    Interpolation& interpolation_;
    gpu::Buffer<int> marks_;
};

}  // namespace tessera::mesh
