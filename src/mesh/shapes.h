#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "gpu/shapes.h"
#include "mesh/grid_source.h"

// How the kernels divide their work. Any valid shape gives the same answer.
namespace tessera::mesh {

/// The radices of an axis's first, middle and last stage; 1 for a stage that it does not need.
using Radices = std::array<int, 3>;

struct TransformShape {
    std::array<Radices, 3> radices{};  // of x, y and z
    int columns = 4;                   // x frequencies that a work-group takes along z
    int row_threads = 128;
    int column_threads = 128;
    int row_registers = 128;  // 96 takes the rows of 224 x 224 x 168 from 38 to 52 us on an H200
    int column_registers = 64;

    std::size_t row_tile_bytes() const;
    std::size_t column_tile_bytes() const;
};

struct BrickShape {
    Extent cells{};  // a multiple of 4 along x
    Extent tile{};   // multiples of 8, 4 and 2
    int threads = 256;
    int registers = 64;  // 48 takes gathering 1.1 million atoms from 57 to 82 us on an H200

    std::size_t tile_bytes() const { return sizeof(float) * tile[0] * tile[1] * tile[2]; }
};

/// How many groups fit an H100's compute unit if each work-item keeps to so many registers.
constexpr int resident_groups(int threads, int registers) {
    return std::clamp(65536 / (threads * registers), 1, 16);
}

struct Shapes {
    TransformShape transform;
    BrickShape brick;
};

/// Throws InputError if a line of the grid does not fit the device's local memory.
Shapes choose_shapes(const GridSource& grid_source, const gpu::Capabilities& device, int ranks = 1);

}  // namespace tessera::mesh
