#include <cstdio>

#include "app/device_options.h"
#include "domain/placement.h"
#include "domain/session.h"
#include "gpu/restrictions.h"
#include "support/format.h"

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
        "     sub-groups:{}; fp64: {}; int64-atomics: {}; float-atomics: {}\n",
        device.id, device.name, has.is_gpu ? "GPU" : "CPU", device.platform, device.driver,
        has.compute_units, has.global_memory >> 20, has.local_memory >> 10, has.max_group_size,
        widths.empty() ? " none" : widths, yes_or_no(has.fp64), yes_or_no(has.int64_atomics),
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

class Devices : public Command {
public:
    void declare(Usage& usage) override {
        device_.declare(usage);
        usage.examples = {"tessera devices",
                          "mpirun -np 4 tessera devices --backend opencl --device 0,1"};
    }

    ExitStatus run() override {
        const gpu::DeviceOptions options = device_.get();
        for (const std::string& backend : gpu::built_backends()) {
            std::puts(describe_backend(backend).c_str());
        }
        std::puts(describe_choice(options).c_str());
        const domain::Placement placement = domain::place(options, domain::Session::world());
        std::fputs(placement.map.c_str(), stdout);
        if (!placement.advice.empty()) std::puts(placement.advice.c_str());
        return ExitStatus::done;
    }

private:
    DeviceOptions device_;
};

const Registration<Devices> registration("devices", "List the devices, and which one a run takes");

}  // namespace
}  // namespace tessera::app
