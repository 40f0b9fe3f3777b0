#pragma once

#include <vector>

#include "gpu/vector_types.h"
#include "mesh/shapes.h"

// What the convolution's kernels take from the host, computed in double precision.
namespace tessera::mesh {

/// For kernels/mesh/butterflies.h and kernels/mesh/solve.h.
gpu::Constants transform_constants(const GridSource& grid_source, const TransformShape& shape);

/// For the first two stages of each axis, with neighbouring butterflies side by side.
std::vector<float2> twiddles_of(const TransformShape& shape);

/// The table of kernels/mesh/solve.h.
std::vector<float2> modes_of(const GridSource& grid_source, const TransformShape& shape);

}  // namespace tessera::mesh
