#include <cstdio>

#include "app/command_line.h"
#include "app/device_options.h"
#include "check/self_check.h"
#include "gpu/restrictions.h"
#include "mpi/placement.h"
#include "mpi/session.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/stopwatch.h"

namespace tessera::app {
namespace {

const char* yes_or_no(bool value) {
    return value ? "yes" : "no";
}

std::string describe(const gpu::DeviceInfo& device) {
    const gpu::Capabilities& has = device.capabilities;
    std::string widths;
    for (const int size : device.subgroup_sizes) widths += format(" {}", size);
    return format(
        "  {}: {} ({})\n"
        "     {}, driver {}\n"
        "     {} compute units, {} MiB of memory, {} KiB of local memory, groups of up to {}\n"
        "     sub-groups:{}; int64-atomics: {}; float-atomics: {}\n",
        device.id, device.name, has.is_gpu ? "GPU" : "CPU", device.platform, device.driver,
        has.compute_units, has.global_memory >> 20, has.local_memory >> 10, has.max_group_size,
        widths.empty() ? " none" : widths, yes_or_no(has.int64_atomics),
        yes_or_no(has.float_atomics));
}

std::string describe_backend(const std::string& backend) {
    const gpu::Inventory inventory = gpu::list_devices(backend);
    std::string text = backend + "\n";
    for (const gpu::DeviceInfo& device : inventory.devices) text += describe(device);
    if (inventory.devices.empty()) text += format("  no device: {}\n", inventory.why_empty);
    return text;
}

std::string describe_choice(const gpu::DeviceOptions& options) {
    const std::vector<gpu::DeviceInfo> chosen = gpu::choose_devices(options);
    if (chosen.empty()) return "A run would take the reference backend.";
    const gpu::DeviceInfo device = gpu::restricted(chosen.front(), options);
    return format("A run would take {} device {}, {}, with teams of {}.", device.backend, device.id,
                  device.name, device.capabilities.team_size);
}

/// The devices that the options name, or else all.
std::vector<gpu::DeviceInfo> devices_to_check(const gpu::DeviceOptions& options) {
    if (!options.devices.empty()) return gpu::choose_devices(options);
    std::vector<gpu::DeviceInfo> all;
    for (const std::string& backend : gpu::built_backends()) {
        if (options.backend != "auto" && options.backend != backend) continue;
        for (const gpu::DeviceInfo& device : gpu::list_devices(backend).devices)
            all.push_back(device);
    }
    return all;
}

check::Verdict open_and_check(const gpu::DeviceInfo& info, const gpu::DeviceOptions& options) {
    std::unique_ptr<gpu::Device> device;
    try {
        device = gpu::open_device(info, options);
    } catch (const std::runtime_error& error) {
        return {false, format("{}\n", error.what())};
    }
    const check::Verdict verdict = check::check_device(*device);
    check::PassedChecks().record(device->info(), verdict.passed);
    return verdict;
}

ExitStatus check_devices(const gpu::DeviceOptions& options) {
    const std::vector<gpu::DeviceInfo> devices = devices_to_check(options);
    if (devices.empty()) throw InputError("there is no device to check");
    std::printf("\n%s\n", version().c_str());
    ExitStatus status = ExitStatus::done;
    for (const gpu::DeviceInfo& found : devices) {
        const gpu::DeviceInfo used = gpu::restricted(found, options);
        std::printf("\nSelf-check with sub-groups of %d and teams of %d, on %s\n%s\n",
                    used.capabilities.subgroup_size, used.capabilities.team_size,
                    used.backend.c_str(), describe(used).c_str());
        std::fflush(stdout);  // a driver may crash
        const Stopwatch stopwatch;
        const check::Verdict verdict = open_and_check(found, options);
        std::printf("%s\n%s: %s, in %.1f s\n", verdict.report.c_str(),
                    verdict.passed ? "Passed" : "FAILED", used.name.c_str(), stopwatch.seconds());
        if (!verdict.passed) status = ExitStatus::failed;
    }
    return status;
}

class Devices : public Command {
public:
    void declare(Usage& usage) override {
        device_.declare(usage);
        usage.add({"--check", &checks_, "Check every device against the reference, and report"});
        usage.examples = {"tessera devices", "tessera devices --check > report.txt",
                          "mpirun -np 4 tessera devices --backend opencl --device 0,1"};
    }

    ExitStatus run() override {
        const gpu::DeviceOptions options = device_.get();
        if (checks_ && mpi::Session::world().size() > 1) {
            throw InputError("--check runs on one rank: start it without mpirun");
        }
        for (const std::string& backend : gpu::built_backends()) {
            std::puts(describe_backend(backend).c_str());
        }
        std::puts(describe_choice(options).c_str());
        if (checks_) return check_devices(options);
        const mpi::Placement placement = mpi::place(options, mpi::Session::world());
        std::fputs(placement.map.c_str(), stdout);
        if (!placement.advice.empty()) std::puts(placement.advice.c_str());
        return ExitStatus::done;
    }

private:
    DeviceOptions device_;
    bool checks_ = false;
};

const Registration<Devices> registration("devices", "List the devices, and which one a run takes");

}  // namespace
}  // namespace tessera::app
