#pragma once

#include <span>
#include <string>
#include <vector>

#include "mesh/grid_source.h"

// Which rank has which part of the grid.
namespace tessera::mesh {

/// Consecutive planes, rows or points.
struct Range {
    int first = 0;
    int count = 0;

    int end() const { return first + count; }
    bool operator==(const Range&) const = default;
};

/// Even shares of `length`, in multiples of `unit`, for the last `takers` of the ranks.
std::vector<Range> share_out(int length, int unit, int ranks, int takers);

/// The shortest run of points, wrapping round, that has the stencil of every marked cell and
/// `margin` more on both sides. It is empty without marks, and starts at 0 if it is the whole axis.
Range covering_range(std::span<const int> marks, int order, int margin);

/// Planes that a patch and a slab have in common.
struct Overlap {
    int in_patch = 0;
    int in_slab = 0;
    int planes = 0;
};

/// At most two, since a patch may wrap round the `period` planes of the grid.
std::vector<Overlap> overlaps_of(Range patch, Range slab, int period);

struct RankChoice {
    int dedicated_ranks = 0;
    std::string reason;  // a sentence for the log
};

/// Whether one of the ranks had better do the mesh alone, and have no atoms.
RankChoice choose_dedicated_ranks(int atoms, const Extent& grid, int ranks, bool on_gpus);

}  // namespace tessera::mesh
