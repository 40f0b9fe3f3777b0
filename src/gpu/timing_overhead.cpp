#include "gpu/timing_overhead.h"

#include <algorithm>
#include <limits>

namespace tessera::gpu {

double measure_timing_overhead(Device& device) {
    if (!device.capabilities().is_gpu) return 0;
    constexpr int launches = 16, trials = 4;
    const auto idle = device.compile("idle.cl", {})->kernel("idle");
    Plan plan;
    for (int launch = 0; launch < launches; ++launch) {
        plan.launch(Phase::output, idle, 1, {{"unused", 0}});
    }
    const auto executable = device.prepare(plan);

    // The shortest trial counts, because other processes on the device can only lengthen a trial.
    double least = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < trials; ++trial) {
        PhaseSeconds seconds{};
        executable->run_timed(seconds);
        least = std::min(least, seconds[static_cast<int>(Phase::output)] / launches);
    }
    return least;
}

}  // namespace tessera::gpu
