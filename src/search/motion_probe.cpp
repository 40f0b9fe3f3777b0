#include "search/motion_probe.h"

#include <bit>

#include "gpu/growth.h"

namespace tessera::search {

MotionProbe::MotionProbe(const domain::Domain& domain, double cutoff)
    : domain_(domain),
      cutoff_(cutoff),
      sums_(domain.device, 2),
      program_(domain.device.compile("search/motion_probe.cl", {})) {
    measure();  // so that no later call waits for the compiler, or allocates
}

MotionSummary MotionProbe::measure() {
    const Box box = domain_.read_box();
    const auto [x, y, z] = density_cells(box, cutoff_);
    const std::size_t count = 1 + static_cast<std::size_t>(x) * y * z;
    gpu::make_room(domain_.device, tallies_, count);
    gpu::Plan plan;
    plan.clear(gpu::Phase::search, tallies_.range(0, count));
    domain_.launch(
        plan, gpu::Phase::search, program_->kernel("summarise_motion"), domain_.atoms.owned_slots,
        {{"cells_x", x}, {"cells_y", y}, {"cells_z", z}, {"sums", sums_}, {"tallies", tallies_}});
    domain_.device.run(plan);

    const std::vector<int> tallies = tallies_.read(0, count);
    const std::vector<double> sums = sums_.take(domain_.ranks);
    std::int64_t largest = tallies.front();
    domain_.ranks.maximum({&largest, 1});
    MotionSummary summary = {box,
                             sums[0],
                             sums[1],
                             std::bit_cast<float>(static_cast<int>(largest)),
                             {tallies.begin() + 1, tallies.end()}};
    domain_.ranks.sum(summary.atoms_by_cell);
    return summary;
}

}  // namespace tessera::search
