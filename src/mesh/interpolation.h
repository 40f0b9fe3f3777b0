#pragma once

#include <memory>
#include <vector>

#include "domain/domain.h"
#include "mesh/grid_source.h"
#include "mesh/shapes.h"

namespace tessera::mesh {

#include "kernels/mesh/patch_layout.h"

/// Carries the strengths of a rank's owned atoms to a patch of the grid, and the potential on it
/// back to their forces. On a single rank the patch is the whole grid.
class Interpolation {
public:
    Interpolation(const domain::Domain& domain, const GridSource& grid_source,
                  const BrickShape& shape);

    /// Sets, along each axis, a flag for every cell that holds an atom: x's, then y's, then z's.
    void add_mark_cells(gpu::Plan& plan, const gpu::Buffer<int>& marks) const;

    /// Waits for the device. An atom that later leaves the patch is left out of spreading, which
    /// then sets Status::has_left_patch.
    Patch move_patch(const Extent& origin, const Extent& size);

    const gpu::Constants& constants() const { return constants_; }
    const gpu::Buffer<float>& strengths() const { return strengths_; }

    void add_sort(gpu::Plan& plan) const;
    void add_spread(gpu::Plan& plan, const gpu::Buffer<float>& grid) const;
    void add_gather(gpu::Plan& plan, const gpu::Buffer<float>& potential) const;

private:
    /// Puts what every kernel needs to place the atoms before its own arguments.
    std::vector<gpu::Argument> with_patch(std::initializer_list<gpu::Argument> own) const;
    std::size_t brick_work_items() const;

    const domain::Domain& domain_;
    bool in_bricks_;
    BrickShape shape_;
    float fixed_point_unit_;
    Patch whole_;
    std::size_t brick_bound_ = 0;  // what is launched; the spare ones are empty
    gpu::Constants constants_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<Patch> patch_record_;
    gpu::Buffer<float> strengths_;

    gpu::Buffer<int> counts_, starts_;  // by brick
    gpu::Buffer<int2> seats_;           // by slot
    gpu::Buffer<int> members_;
};

}  // namespace tessera::mesh
