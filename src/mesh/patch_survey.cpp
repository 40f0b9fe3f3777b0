#include "mesh/patch_survey.h"

#include <cmath>
#include <utility>

#include "mesh/partition.h"
#include "mpi/every_rank.h"

namespace tessera::mesh {
namespace {

/// How far, in nm, an atom may drift before it forces a search. Each nm more adds about 17 points
/// to every side of a patch of the deck's grid.
constexpr double longest_drift = 0.4;

/// The distances between opposite faces of the box.
std::array<double, 3> heights_of(const Box& box) {
    return {box.volume() / length(cross(box.b, box.c)), box.volume() / length(cross(box.c, box.a)),
            box.c.z};
}

}  // namespace

PatchSurvey::PatchSurvey(const domain::Domain& domain, const GridSource& grid_source,
                         Interpolation& interpolation)
    : domain_(domain),
      points_(grid_source.grid.points),
      order_(grid_source.order),
      cell_stretch_(grid_source.cell_stretch),
      interpolation_(interpolation),
      marks_(domain.device, points_[0] + points_[1] + points_[2]) {}

void PatchSurvey::add_after_sort(gpu::Plan& plan,
                                 std::function<void(const std::vector<Patch>&)> connect) {
    plan.clear(gpu::Phase::sort, marks_.all());
    interpolation_.add_mark_cells(plan, marks_);
    plan.on_host(gpu::Phase::sort, [this, with_patches = std::move(connect)] {
        with_patches(from_every_rank(domain_.ranks, cover_own_atoms()));
    });
    interpolation_.add_sort(plan);
}

Patch PatchSurvey::cover_own_atoms() {
    Box cell = domain_.read_box();
    cell.c *= cell_stretch_;
    const std::array<double, 3> heights = heights_of(cell);
    const std::vector<int> marks = marks_.read();
    std::span<const int> rest = marks;
    Extent origin{}, size{};
    for (int axis = 0; axis < 3; ++axis) {
        const int points = points_[axis];
        const double share_of_box = std::fmax(std::fmin(longest_drift / heights[axis], 1), 0);
        const auto margin = static_cast<int>(std::ceil(share_of_box * points));
        const Range range = covering_range(rest.first(points), order_, margin);
        origin[axis] = range.first;
        size[axis] = range.count;
        rest = rest.subspan(points);
    }
    return interpolation_.move_patch(origin, size);
}

}  // namespace tessera::mesh
