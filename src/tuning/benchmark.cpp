#include "tuning/benchmark.h"

#include <algorithm>
#include <limits>

#include "model/thermodynamics.h"
#include "support/format.h"
#include "support/stopwatch.h"

namespace tessera::tuning {
namespace {

/// A multiple of every search interval, and of the usual coupling intervals.
constexpr int gpu_timing_steps = 200;

/// The fastest timing counts, since the others include plan recording or noise.
constexpr int most_timings = 4;
constexpr double enough_seconds = 0.3;

constexpr int warm_up_steps = 20;

// Tolerances, relative to the RMS force. A tuning only reorders sums, which changes it by 1e-6.
constexpr double rms_force_share = 2e-5;
constexpr double worst_force_share = 2e-3;

}  // namespace

Benchmark::Benchmark(gpu::Device& device, const System& system, const Settings& settings,
                     State start)
    : device_(device), system_(system), settings_(settings) {
    start.seed = 1;
    if (settings.generate_velocities)
        generate_velocities(system, settings.generate_velocities->temperature, start.seed, start);
    engine::DeviceSimulation simulation(device, system, settings, start, {});
    if (!settings.continuation) simulation.constrain_start();
    simulation.advance(warm_up_steps);
    start_ = simulation.state();
    start_.step = 0;
    forces_ = engine::DeviceSimulation(device, system, settings, start_,
                                       {.mesh = engine::MeshKind::fastest})
                  .forces();
}

void Benchmark::check_forces(const std::vector<Vec3>& forces) const {
    double size = 0, total = 0, worst = 0;  // all squared
    for (int atom = 0; atom < size_of(forces); ++atom) {
        const Vec3 error = forces[atom] - forces_[atom];
        size += dot(forces_[atom], forces_[atom]);
        total += dot(error, error);
        worst = std::max(worst, dot(error, error) * size_of(forces));
    }
    if (total <= square(rms_force_share) * size && worst <= square(worst_force_share) * size)
        return;
    throw std::runtime_error(format("its forces are wrong by {:.1e} RMS and by {:.1e} at worst",
                                    std::sqrt(total / size), std::sqrt(worst / size)));
}

double Benchmark::time(const search::Tuning& tuning) const {
    engine::DeviceSimulation simulation(
        device_, system_, settings_, start_,
        {.mesh = engine::MeshKind::fastest, .tuning = tuning, .keeps_conditions = true});
    check_forces(simulation.forces());

    // A timing spans whole list lifetimes. A GPU's first timing is slowed by profiling; a CPU is
    // always profiled, and only needs to get past its first search.
    const bool on_gpu = device_.capabilities().is_gpu;
    const int lifetime = simulation.restart_interval();
    const int steps = round_up(on_gpu ? gpu_timing_steps : warm_up_steps, lifetime);
    simulation.advance(on_gpu ? lifetime : 1);

    const Stopwatch all_timings;
    double fastest = std::numeric_limits<double>::infinity();
    const int fewest_timings = on_gpu ? 2 : 1;
    for (int timings = 0; timings < fewest_timings ||
                          (timings < most_timings && all_timings.seconds() < enough_seconds);
         ++timings) {
        const Stopwatch timing;
        simulation.advance(steps);
        fastest = std::min(fastest, timing.seconds());
    }
    return fastest / steps;
}

}  // namespace tessera::tuning
