#pragma once

#include <memory>
#include <vector>

#include "domain/domain.h"
#include "mesh/field.h"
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
                           domain::Outputs outputs) const = 0;

    /// Leaves `planes` zeroed.
    virtual void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const = 0;
};

/// The middle part takes rows in multiples of this.
int row_multiple(const domain::Domain& domain, const TransformShape& shape);

/// For a rank with so many planes and rows: FFTW on a CPU, else kernels.
std::unique_ptr<Convolution> make_convolution(const domain::Domain& domain, const Field& field,
                                              const TransformShape& shape, int planes, int rows);

/// Whether spreading leaves integers on the grid, in the field's fixed-point unit.
bool has_fixed_point_grid(const domain::Domain& domain);

std::unique_ptr<Convolution> make_kernel_convolution(const domain::Domain& domain,
                                                     const Field& field,
                                                     const TransformShape& shape);

std::unique_ptr<Convolution> make_fftw_convolution(const domain::Domain& domain, const Field& field,
                                                   int planes, int rows);

/// The table of kernels/mesh/solve.h, for a transform with these stages along y and z.
std::vector<float2> modes_of(const Field& field, const Radices& along_y, const Radices& along_z);

/// What kernels/mesh/solve.h needs, if the transform multiplies the spectrum by `gain`.
gpu::Constants solve_constants(const Field& field, double gain);

}  // namespace tessera::mesh
