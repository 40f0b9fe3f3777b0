#pragma once

#include <memory>

#include "domain/domain.h"
#include "mesh/grid_source.h"
#include "mesh/partition.h"
#include "mesh/shapes.h"

namespace tessera::mesh {

/// Turns the strengths on a grid into their potential, in three parts. The first and the last work
/// within planes of constant z, and the middle one on whole columns along z, so that several ranks
/// can transpose the grid in between.
class Convolution {
public:
    using Grid = gpu::Buffer<float>;

    virtual ~Convolution() = default;

    /// In place, on all planes of the buffer.
    virtual void add_forward(gpu::Plan& plan, const Grid& planes) const = 0;

    /// In place, on a buffer with the given rows of every plane. Adds to the potential's sums.
    virtual void add_solve(gpu::Plan& plan, const Grid& columns, Range rows,
                           const StepWorkload& workload) const = 0;

    /// Leaves `planes` zeroed, unless `potential` is the same buffer.
    virtual void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const = 0;
};

/// Whether spreading leaves integers on the grid, in the grid source's fixed-point unit.
inline bool has_fixed_point_grid(const domain::Domain& domain) {
    const gpu::Capabilities& device = domain.device.capabilities();
    return runs_gpu_shapes(device) && (domain.deterministic || !device.float_atomics);
}

/// The middle part takes rows in multiples of this.
inline int row_multiple(const domain::Domain& domain, const TransformShape& shape) {
    return runs_gpu_shapes(domain.device.capabilities()) ? shape.radices[1][2] : 1;
}

std::unique_ptr<Convolution> make_gpu_convolution(const domain::Domain& domain,
                                                  const GridSource& grid_source,
                                                  const TransformShape& shape);
std::unique_ptr<Convolution> make_cpu_convolution(const domain::Domain& domain,
                                                  const GridSource& grid_source,
                                                  const TransformShape& shape, int rows);

/// For a rank whose middle part takes so many rows.
inline std::unique_ptr<Convolution> make_convolution(const domain::Domain& domain,
                                                     const GridSource& grid_source,
                                                     const TransformShape& shape, int rows) {
    return runs_gpu_shapes(domain.device.capabilities())
               ? make_gpu_convolution(domain, grid_source, shape)
               : make_cpu_convolution(domain, grid_source, shape, rows);
}

}  // namespace tessera::mesh
