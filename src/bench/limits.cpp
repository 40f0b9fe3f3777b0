#include "bench/limits.h"

#include <algorithm>
#include <array>

#include "gpu/buffer.h"
#include "support/arithmetic.h"
#include "support/stopwatch.h"

namespace tessera::bench {
namespace {

using gpu::Phase;

/// Long enough to hide the first launch and the last wait.
constexpr double seconds_per_trial = 3e-3;
constexpr int most_repeats = 100;

double wall_seconds(gpu::Device& device, gpu::Executable& executable) {
    const Stopwatch watch;
    executable.run();
    device.finish();
    return watch.seconds();
}

std::shared_ptr<gpu::Program> program_for(gpu::Device& device, int chains, int unrolled_rounds) {
    return device.compile("bench/limits.cl",
                          gpu::Constants()
                              .set("CHAINS", chains)
                              .set("UNROLLED_ROUNDS", unrolled_rounds)
                              .set("GROUP_SIZE", device.capabilities().is_gpu ? 256 : 1));
}

/// Zeros would flatter a device, which draws less power on them.
gpu::Buffer<float> varied_floats(gpu::Device& device, std::size_t count) {
    std::vector<float> values(count);
    for (std::size_t index = 0; index < count; ++index)
        values[index] = 0.37F * static_cast<float>(index);
    return {device, values};
}

double arithmetic_peak(gpu::Device& device) {
    const gpu::Capabilities& has = device.capabilities();
    const int chains = has.is_gpu ? 8 : 96;  // on a CPU, twelve of AVX's sixteen registers
    const int work_items = has.compute_units * (has.is_gpu ? 4096 : 64);
    constexpr int rounds = 8192;
    gpu::Plan plan;
    plan.launch(Phase::output,
                program_for(device, chains, has.is_gpu ? 32 : 1)->kernel("multiply_and_add"),
                work_items,
                {{"values", varied_floats(device, static_cast<std::size_t>(work_items) * chains)},
                 {"factor", -0.9999F},
                 {"addend", 0.7F},
                 {"rounds", rounds}});
    return 2.0 * work_items * chains * rounds / seconds_per_run(device, plan);
}

void add_empty_launch(gpu::Device& device, gpu::Plan& plan) {
    plan.launch(Phase::output, device.compile("idle.cl", {})->kernel("idle"), 1, {{"unused", 0}});
}

double seconds_through_host(gpu::Device& device, std::size_t bytes) {
    const gpu::Buffer<char> message(device, bytes);
    const gpu::PinnedBuffer<char> staging(device, bytes);
    gpu::Plan plan;
    plan.download(Phase::halos, message.all(), staging.from());
    plan.on_host(Phase::halos, [] {});
    plan.upload(Phase::halos, staging.from(), message.all());
    add_empty_launch(device, plan);
    return seconds_per_run(device, plan);
}

}  // namespace

double seconds_per_run(gpu::Device& device, const gpu::Plan& plan) {
    const auto once = device.prepare(plan);
    wall_seconds(device, *once);  // some drivers compile at the first launch
    const int repeats = static_cast<int>(
        std::clamp<double>(seconds_per_trial / wall_seconds(device, *once), 1, most_repeats));
    gpu::Plan repeated;
    for (int repeat = 0; repeat < repeats; ++repeat) repeated.append(plan);
    const auto executable = device.prepare(repeated);
    std::array<double, 7> trials{};
    for (double& seconds : trials) seconds = wall_seconds(device, *executable) / repeats;
    std::ranges::sort(trials);
    return trials[trials.size() / 2];
}

double copy_bandwidth(gpu::Device& device, int floats) {
    const int quads = divide_up(floats, 4);
    const gpu::Buffer<float> from = varied_floats(device, std::size_t{4} * quads);
    const gpu::Buffer<float> to(device, from.size());
    gpu::Plan by_kernel, by_driver;
    by_kernel.launch(Phase::output, program_for(device, 1, 1)->kernel("copy_quads"), quads,
                     {{"from", from}, {"to", to}, {"count", quads}});
    by_driver.copy(Phase::output, from.all(), to.all());
    return 2.0 * static_cast<double>(from.all().bytes) /
           std::min(seconds_per_run(device, by_kernel), seconds_per_run(device, by_driver));
}

Limits measure_limits(gpu::Device& device, int floats) {
    constexpr std::size_t small_message = 16, large_message = 16 << 20;
    gpu::Plan empty;
    add_empty_launch(device, empty);
    return {
        .copy_bytes_per_second = copy_bandwidth(device, floats),
        .operations_per_second = arithmetic_peak(device),
        .launch_seconds = seconds_per_run(device, empty),
        .host_bytes_per_second = 2.0 * large_message / seconds_through_host(device, large_message),
        .host_round_seconds = seconds_through_host(device, small_message)};
}

}  // namespace tessera::bench
