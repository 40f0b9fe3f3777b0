#include "mesh/step_costs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

double points_of(const Extent& grid) {
    return 1.0 * grid[0] * grid[1] * grid[2];
}

/// Points in the patch of one of so many cubic domains.
double patch_points(const Extent& grid, int domains) {
    constexpr double border = 11;  // the stencil, and drift on both sides
    double points = 1;
    for (const int side : grid)
        points *= std::min<double>(side, side / std::cbrt(domains) + border);
    return points;
}

}  // namespace

StepCosts StepCosts::of(bool gpus) {
    if (gpus)
        return {
            .atom = 7e-4, .stencil = 1e-4, .point = 1e-5, .byte = 5e-5, .message = 2, .round = 30};
    return {.atom = 0.5, .stencil = 0.08, .point = 8e-3, .byte = 5e-4, .message = 2, .round = 60};
}

// For a million atoms on eight ranks these give 260 us, where a replayed rank takes 240.
StepCosts StepCosts::with_mailboxes() {
    StepCosts costs = of(true);
    costs.byte = 2e-5;
    costs.message = 0.3;
    costs.round = 8;
    return costs;
}

double StepCosts::on_one_rank(int atoms, const Extent& grid) const {
    return (atom + stencil) * atoms + point * points_of(grid);
}

// Four rounds, in which every rank waits.
double StepCosts::distributed(int atoms, const Extent& grid, int ranks) const {
    const double slab_points = points_of(grid) / std::min(ranks, grid[2]);
    return (atom + stencil) * atoms / ranks + point * slab_points +
           2 * sizeof(float) * byte * (patch_points(grid, ranks) + slab_points) +
           4 * (round + message * (ranks - 1));
}

// Two rounds. The others compute pairs while the last rank has a copy of every atom.
double StepCosts::with_mesh_rank(int atoms, const Extent& grid, int ranks) const {
    const int others = ranks - 1;
    const double copying = 8 * sizeof(float) * byte * atoms;
    const double of_mesh_rank =
        stencil * atoms + point * points_of(grid) + copying + 2 * message * others;
    return 2 * round + std::max((atom * atoms + copying) / others, of_mesh_rank);
}

// One round, in which a rank writes its patch and reads all others.
double StepCosts::replicated(int atoms, const MeshSettings& compact, int ranks) const {
    return (atom + stencil * square(compact.order / 4.0)) * atoms / ranks +
           point * compact.points() +
           sizeof(std::int16_t) * byte * patch_points(compact.grid, ranks) * ranks + round +
           2 * message * (ranks - 1);
}

}  // namespace tessera::mesh
