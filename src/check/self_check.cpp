#include "check/self_check.h"

#include <cstdio>

#include "check/comparison.h"
#include "check/self_check_system.h"
#include "engine/device_simulation.h"
#include "gpu/embedded_files.h"
#include "reference/simulation.h"
#include "support/checksum.h"
#include "support/format.h"

namespace tessera::check {
namespace {

constexpr int steps = 4;
constexpr const char* plain_flags =
    "--subgroup-size 0 --without int64-atomics,float-atomics,raw-addresses";

gpu::DeviceOptions plain(gpu::DeviceOptions options) {
    options.subgroup_size = 0;
    options.without.insert(options.without.end(),
                           {"int64-atomics", "float-atomics", "raw-addresses"});
    return options;
}

std::uint32_t checksum_of_kernels() {
    std::uint32_t sum = 0;
    for (const gpu::EmbeddedFile* file = gpu::embedded_files; file->path != nullptr; ++file)
        sum = checksum(file->text, sum);
    return sum;
}

/// The key leaves out the compute units, of which a rank may have only a share.
std::string key_of(const gpu::DeviceInfo& device) {
    const gpu::Capabilities& has = device.capabilities;
    return format(
        "self-check 1\n{} {}: {}\n{}, driver {}\nsub-groups {}, teams {}, groups {}, local {}\n"
        "int64-atomics {}, float-atomics {}, raw-addresses {}\nkernels {:x}\n",
        device.backend, device.id, device.name, device.platform, device.driver, has.subgroup_size,
        has.team_size, has.max_group_size, has.local_memory, has.int64_atomics, has.float_atomics,
        has.raw_addresses, checksum_of_kernels());
}

std::string default_folder() {
    const std::string caches = gpu::user_cache_folder();
    return caches.empty() ? "" : caches + "/tessera/checks";
}

bool passes(gpu::Device& device, const PassedChecks& passed) {
    const gpu::DeviceInfo& info = device.info();
    if (passed.has(info)) return true;
    std::fprintf(stderr, "Checking %s against the reference before its first use.\n",
                 info.name.c_str());
    const bool is_sound = check_device(device).passed;
    passed.record(info, is_sound);
    return is_sound;
}

/// A node's first rank goes ahead, so that the others find its kernels and its result.
bool all_pass(gpu::Device& device, const mpi::Communicator& ranks, const PassedChecks& passed) {
    const bool goes_ahead = ranks.on_this_node().is_root();
    if (ranks.any(goes_ahead && !passes(device, passed))) return false;
    return !ranks.any(!goes_ahead && !passes(device, passed));
}

Verdict check_on(gpu::Device& device, const System& system, const Settings& settings,
                 const State& state) {
    const Trial expected =
        try_out(*reference::make_simulation(system, settings, state), settings, steps);
    try {
        engine::DeviceSimulation simulation(device, system, settings, state, {});
        const Comparison comparison =
            compare(settings, {expected, try_out(simulation, settings, steps)});
        return {comparison.disagreements == 0, comparison.table};
    } catch (const std::runtime_error& error) {  // such as a build log, or a blow-up
        return {false, format("{}\n", error.what())};
    }
}

}  // namespace

Verdict check_device(gpu::Device& device) {
    auto [system, settings, state] = make_self_check_system();
    Verdict with_mesh = check_on(device, system, settings, state);
    if (!with_mesh.passed || !device.capabilities().has_suspect_compiler) return with_mesh;
    settings.coulomb.method = Electrostatics::reaction_field;
    settings.mesh = {};
    return check_on(device, system, settings, state);
}

PassedChecks::PassedChecks() : entries_(default_folder()) {}

bool PassedChecks::has(const gpu::DeviceInfo& device) const {
    return entries_.load(key_of(device)) == "passed";
}

void PassedChecks::record(const gpu::DeviceInfo& device, bool passed) const {
    entries_.store(key_of(device), passed ? "passed" : "failed");
}

mpi::Placement place_checked(const Place& place, gpu::DeviceOptions options,
                             const mpi::Communicator& ranks, const PassedChecks& passed) {
    mpi::Placement placement = place(options);
    if (!placement.device || options.skips_self_check) return placement;
    std::string warning;
    while (!all_pass(*placement.device, ranks, passed)) {
        const gpu::DeviceInfo failed = placement.device->info();
        placement = {};  // a device may admit only one user at a time
        placement = place(plain(options));
        if (all_pass(*placement.device, ranks, passed)) {
            warning += format(
                "A device failed the self-check, so this run uses the slower plain kernels ({}), "
                "which passed. ",
                plain_flags);
            break;
        }
        placement = {};
        options.failed.push_back(failed);
        if (options.devices.empty()) placement = place(options);
        if (!placement.device) {
            throw std::runtime_error(
                "a device failed the self-check, even with the plain kernels, so its results "
                "cannot be trusted. `tessera devices --check` gives the details. Try another "
                "driver, --device or --backend.");
        }
        warning += format("{} failed the self-check through {}, so this run turns to {} of {}. ",
                          failed.name, failed.platform, placement.device->info().name,
                          placement.device->info().platform);
    }
    if (warning.empty()) return placement;
    warning += "Please report the output of `tessera devices --check`.";
    if (ranks.is_root()) std::fprintf(stderr, "tessera: warning: %s\n", warning.c_str());
    placement.advice = placement.advice.empty() ? warning : warning + " " + placement.advice;
    return placement;
}

}  // namespace tessera::check
