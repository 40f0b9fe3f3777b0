#include "mesh/shapes.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "gpu/vector_types.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::mesh {
namespace {

constexpr int warp = 32;
constexpr int most_threads = 256;

/// For each of a program's tiles. A kernel may declare 48 KB at most, and the last is for the
/// teams' exchanges.
std::size_t tile_budget(const gpu::Capabilities& device, int tiles) {
    constexpr std::size_t kilobyte = 1024;
    const std::size_t share =
        device.pools_local_memory ? (device.local_memory - kilobyte) / tiles : device.local_memory;
    return std::min(share, 48 * kilobyte) - kilobyte;
}

std::vector<Radices> factorings_of(int length) {
    std::vector<Radices> all;
    for (int first = 1; first <= length; ++first) {
        if (length % first != 0) continue;
        for (int last = 1; last <= length / first; ++last) {
            if (length / first % last == 0) all.push_back({first, length / first / last, last});
        }
    }
    return all;
}

/// In passes through local memory. Long butterflies cost registers, and beyond 32 they leave them.
double stage_cost(int radix) {
    if (radix == 1) return 0;
    return radix <= 32 ? 1 + square(radix / 24.0) : radix;
}

/// The first and the last stage run whatever their radix.
Radices cheapest_radices(int length) {
    const auto cost = [](const Radices& radices) {
        const auto [first, middle, last] = radices;
        const double alignment = last % 8 == 0 ? 0 : 0.01;
        return std::max(stage_cost(first), 1.0) + stage_cost(middle) +
               std::max(stage_cost(last), 1.0) + alignment;
    };
    return std::ranges::min(factorings_of(length), {}, cost);
}

/// For a CPU, whose 16 vector registers hold a butterfly of 8.
Radices shortest_radices(int length) {
    const auto cost = [](const Radices& radices) {
        int total = 0;
        for (const int radix : radices)
            total += radix == 1 ? 0 : 64 + square(radix) + (radix > 8 ? 32 : 0);
        return total;
    };
    return std::ranges::min(factorings_of(length), {}, cost);
}

/// On an H200, 224 x 224 x 168 takes 112 us with y as 28 x 8, 116 as 32 x 7, 138 with two columns,
/// and 145 to 155 with a middle stage (all with the potential in a second grid).
double cost_of(const TransformShape& shape) {
    const auto [first, middle, last] = shape.radices[1];
    constexpr double launch = 4;
    const double idle_half_row = first % 2 == 0 ? 0 : 2.0 / first;
    const double broken_sectors = shape.columns < 4 ? 6.0 / shape.columns : 0;
    return std::max(stage_cost(first), 1.0) + 1.5 * std::max(stage_cost(last), 1.0) +
           (middle > 1 ? launch + stage_cost(middle) : 0) + idle_half_row + broken_sectors;
}

/// As few rounds as the limit allows, evenly filled.
int threads_for(int items, const gpu::Capabilities& device) {
    const int limit = std::min(most_threads, device.max_group_size);
    const int step = std::max(warp, device.team_size);
    return std::min(limit, round_up(divide_up(items, divide_up(items, limit)), step));
}

TransformShape choose_transform(const GridLayout& grid, const gpu::Capabilities& device) {
    const auto [x, y, z] = grid.points;
    const Radices along_x = cheapest_radices(x), along_z = cheapest_radices(z);
    std::optional<TransformShape> best;
    for (const Radices& along_y : factorings_of(y)) {
        for (const int columns : {4, 2, 1}) {
            const TransformShape shape{{along_x, along_y, along_z}, columns};
            const std::size_t bytes = std::max(shape.row_tile_bytes(), shape.column_tile_bytes());
            if (bytes > tile_budget(device, 4)) continue;
            if (!best || cost_of(shape) < cost_of(*best)) best = shape;
        }
    }
    if (!best) {
        throw InputError(
            format("a line of the PME grid {} x {} x {} does not fit the device's {} "
                   "bytes of local memory",
                   x, y, z, device.local_memory));
    }
    const int last_of_y = best->radices[1][2];
    best->row_threads = threads_for(x / 2 + 1, device);
    best->column_threads = threads_for(best->columns * last_of_y * z / along_z[0], device);
    if (std::max({last_of_y, along_z[0], along_z[1], along_z[2]}) > 16)
        best->column_registers = 128;
    return *best;
}

/// The largest bricks that divide the grid evenly and fit such a tile, and the tile that they need.
BrickShape bricks_within(Extent largest_tile, const GridSource& grid_source, int threads) {
    // One cell of drift on either side holds all but a few atoms in a thousand.
    const int border = grid_source.order - 1 + 2;
    constexpr Extent cell_multiple = {4, 1, 1}, tile_multiple = {8, 4, 2};
    BrickShape shape{.threads = threads};
    for (int axis = 0; axis < 3; ++axis) {
        const int points = grid_source.grid.points[axis], multiple = cell_multiple[axis];
        const int bricks = divide_up(points, (largest_tile[axis] - border) / multiple * multiple);
        shape.cells[axis] = round_up(divide_up(points, bricks), multiple);
        shape.tile[axis] = round_up(shape.cells[axis] + border, tile_multiple[axis]);
    }
    return shape;
}

/// Large tiles have less border, and small ones give every compute unit work. Spreading and
/// gathering on an H200, in us:
///                   24 x 12 x 12   24 x 16 x 16   24 x 20 x 20
///     23,000 atoms       7.3            8.7
///     96,000            15.8           15.2           14.6
///  1,150,000                            110            103
BrickShape choose_bricks(const GridSource& grid_source, const gpu::Capabilities& device,
                         int ranks) {
    const auto within = [&](Extent tile, int threads) {
        BrickShape shape =
            bricks_within(tile, grid_source, std::min(threads, device.max_group_size));
        if (grid_source.order > 4) shape.registers = 128;
        return shape;
    };
    const auto bricks_per_unit = [&](const BrickShape& shape) {
        double bricks = 1;
        for (int axis = 0; axis < 3; ++axis)
            bricks *= divide_up(grid_source.grid.points[axis], shape.cells[axis]);
        return bricks / device.compute_units;
    };
    if (grid_source.prolate && grid_source.order > 4) {  // a cell has a dozen times the atoms
        const BrickShape full = within({16, 12, 12}, 256);
        return bricks_per_unit(full) >= 2 * ranks ? full : within({16, 12, 8}, 192);
    }
    const auto pays = [&](const BrickShape& shape, double fewest_per_unit) {
        return bricks_per_unit(shape) >= fewest_per_unit &&
               shape.tile_bytes() <= tile_budget(device, 2);
    };
    const BrickShape large = within({24, 20, 20}, 256), middling = within({24, 16, 16}, 256);
    if (pays(large, 4)) return large;
    if (pays(middling, 2)) return middling;

    // As many as the pair kernel has, whose launch spreading can then join.
    constexpr int small_threads = 128;

    // On a coarse grid each smaller size takes 1 us off a step, if the border leaves room.
    BrickShape small = within({24, 12, 12}, small_threads);
    if (!pays(small, grid_source.order <= 4 ? 1 : 0)) small = within({16, 12, 12}, small_threads);
    if (grid_source.order <= 4 && !pays(small, 0.5)) small = within({16, 12, 8}, small_threads);
    small.registers = 128;
    return small;
}

}  // namespace

std::size_t TransformShape::row_tile_bytes() const {
    const auto [first, middle, last] = radices[0];
    return sizeof(float2) * divide_up(radices[1][0], 2) * first * middle * (last | 1);
}

std::size_t TransformShape::column_tile_bytes() const {
    const auto [first, middle, last] = radices[2];
    return sizeof(float2) * radices[1][2] * columns * (first * middle * last | 1);
}

Shapes choose_shapes(const GridSource& grid_source, const gpu::Capabilities& device, int ranks) {
    if (!runs_gpu_shapes(device)) {
        const auto [x, y, z] = grid_source.grid.points;
        const TransformShape transform{
            {shortest_radices(x), shortest_radices(y), shortest_radices(z)}};
        return {transform, {grid_source.grid.points, grid_source.grid.points}};
    }
    return {choose_transform(grid_source.grid, device), choose_bricks(grid_source, device, ranks)};
}

}  // namespace tessera::mesh
