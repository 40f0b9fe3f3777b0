#include "mesh/partition.h"

#include <algorithm>

#include "mesh/step_costs.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::mesh {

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
    const auto costs = StepCosts::of(on_gpus);
    const double distributed = costs.distributed(atoms, grid, ranks);
    const double dedicated = costs.with_mesh_rank(atoms, grid, ranks);
    return {
        dedicated < distributed ? 1 : 0,
        format("a step is estimated at {:.0f} us with the mesh on all {} ranks, and at {:.0f} us "
               "with a rank of its own",
               distributed, ranks, dedicated)};
}

}  // namespace tessera::mesh
