#include "mesh/partition.h"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::mesh {
namespace {

/// In microseconds. `stencil`, `point` and `byte` are measured; the others are assumed.
struct Costs {
    double atom;     // everything in a step but the mesh
    double stencil;  // spreading and gathering one atom
    double point;    // the transform there and back, with the solve
    double byte;     // one way, through the host
    double message;  // each that a rank sends
    double round;    // of messages, with its wait for the device
};

constexpr Costs gpu_costs = {
    .atom = 7e-4, .stencil = 1e-4, .point = 1e-5, .byte = 5e-5, .message = 2, .round = 30};
constexpr Costs cpu_costs = {
    .atom = 0.5, .stencil = 0.08, .point = 8e-3, .byte = 5e-4, .message = 2, .round = 60};

/// Points in the patch of one of so many cubic domains.
double patch_points(const Extent& grid, int domains) {
    constexpr double border = 11;  // the stencil, and drift on both sides
    double points = 1;
    for (const int side : grid)
        points *= std::min<double>(side, side / std::cbrt(domains) + border);
    return points;
}

}  // namespace

std::vector<Range> share_out(int length, int unit, int ranks, int takers) {
    const long units = length / unit;
    const auto start_of = [&](int rank) {
        return static_cast<int>(units * std::max(rank - (ranks - takers), 0) / takers) * unit;
    };
    std::vector<Range> shares;
    for (int rank = 0; rank < ranks; ++rank) {
        shares.push_back({start_of(rank), start_of(rank + 1) - start_of(rank)});
    }
    return shares;
}

Range covering_range(std::span<const int> marks, int order, int margin) {
    const int period = size_of(marks);
    int gap = 0, longest_gap = 0, after_longest = 0;
    for (int cell = 0; cell < 2 * period; ++cell) {
        gap = marks[cell % period] != 0 ? 0 : gap + 1;
        if (gap > longest_gap) {
            longest_gap = gap;
            after_longest = cell + 1;
        }
    }
    if (longest_gap >= period) return {};
    const int count = period - longest_gap + order - 1 + 2 * margin;
    if (count >= period) return {0, period};
    return {(after_longest - margin + period) % period, count};
}

std::vector<Overlap> overlaps_of(Range patch, Range slab, int period) {
    std::vector<Overlap> overlaps;
    for (const int slab_first : {slab.first, slab.first + period}) {
        const int first = std::max(patch.first, slab_first);
        const int end = std::min(patch.end(), slab_first + slab.count);
        if (first < end) overlaps.push_back({first - patch.first, first - slab_first, end - first});
    }
    return overlaps;
}

RankChoice choose_dedicated_ranks(int atoms, const Extent& grid, int ranks, bool on_gpus) {
    if (ranks == 1) return {0, "one rank has the whole mesh"};
    const Costs& cost = on_gpus ? gpu_costs : cpu_costs;
    const double points = static_cast<double>(grid[0]) * grid[1] * grid[2];
    const double there_and_back = 2 * sizeof(float) * cost.byte;

    // Four rounds, in which every rank waits.
    const double slab_points = points / std::min(ranks, grid[2]);
    const double distributed = (cost.atom + cost.stencil) * atoms / ranks +
                               cost.point * slab_points +
                               there_and_back * (patch_points(grid, ranks) + slab_points) +
                               4 * (cost.round + cost.message * (ranks - 1));

    // Two rounds. The others compute pairs while the last rank has a copy of every atom.
    const int others = ranks - 1;
    const double copying = 4 * there_and_back * atoms;
    const double of_mesh_rank =
        cost.stencil * atoms + cost.point * points + copying + 2 * cost.message * others;
    const double dedicated =
        2 * cost.round + std::max((cost.atom * atoms + copying) / others, of_mesh_rank);

    return {
        dedicated < distributed ? 1 : 0,
        format("a step is estimated at {:.0f} us with the mesh on all {} ranks, and at {:.0f} us "
               "with a rank of its own",
               distributed, ranks, dedicated)};
}

}  // namespace tessera::mesh
