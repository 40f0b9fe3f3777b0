#include "gpu/selection.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "cuda/backend.h"
#include "gpu/backend.h"
#include "gpu/restrictions.h"
#include "opencl/backend.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

struct Backend {
    const char* name;
    Inventory (*list)();
    std::unique_ptr<Device> (*open)(const DeviceInfo&, Share);
};

// CUDA comes first, as it is the faster way to a card that both reach.
constexpr std::array backends = {
#ifdef TESSERA_WITH_CUDA
    Backend{"cuda", cuda::list_devices, cuda::open_device},
#endif
#ifdef TESSERA_WITH_OPENCL
    Backend{"opencl", opencl::list_devices, opencl::open_device},
#endif
};

const Backend& backend_named(const std::string& name) {
    for (const Backend& backend : backends) {
        if (name == backend.name) return backend;
    }
    if (name == "cuda" || name == "opencl") {
        throw InputError(format(
            "this binary was built without the {} backend; configure with -DTESSERA_GPU=Both",
            name));
    }
    throw InputError(format("--backend must be auto, opencl, cuda or reference, not '{}'", name));
}

bool has_gpu(const Inventory& inventory) {
    return std::ranges::any_of(inventory.devices,
                               [](const DeviceInfo& device) { return device.capabilities.is_gpu; });
}

/// What made one device fail would make its twins fail.
Inventory without_failed(Inventory inventory, const DeviceOptions& options) {
    for (const DeviceInfo& failed : options.failed) {
        std::erase_if(inventory.devices, [&](const DeviceInfo& device) {
            return device.platform == failed.platform && device.name == failed.name;
        });
    }
    return inventory;
}

Inventory inventory_for(const DeviceOptions& options) {
    if (options.backend != "auto") {
        Inventory inventory = list_devices(options.backend);
        if (inventory.devices.empty()) {
            throw InputError(format("no {} device: {}", options.backend, inventory.why_empty));
        }
        return without_failed(std::move(inventory), options);
    }
    Inventory best;
    for (const Backend& backend : backends) {
        Inventory inventory = without_failed(backend.list(), options);
        if (has_gpu(inventory)) return inventory;
        if (best.devices.empty()) best = std::move(inventory);
    }
    return best;
}

}  // namespace

void expect_share_of_cpu([[maybe_unused]] Share share) {
#ifdef TESSERA_WITH_OPENCL
    opencl::expect_share_of_cpu(share);
#endif
}

std::vector<std::string> built_backends() {
    std::vector<std::string> names;
    for (const Backend& backend : backends) names.emplace_back(backend.name);
    return names;
}

Inventory list_devices(const std::string& backend) {
    return backend_named(backend).list();
}

std::vector<DeviceInfo> best_devices(std::vector<DeviceInfo> devices) {
    // Compute units come last, because an integrated GPU has many small ones.
    std::ranges::stable_sort(devices, std::greater{}, [](const DeviceInfo& device) {
        const Capabilities& has = device.capabilities;
        return std::tuple(has.is_gpu, has.is_gpu && !device.shares_host_memory, has.compute_units);
    });
    if (devices.empty()) return devices;
    const DeviceInfo best = devices.front();
    std::erase_if(devices, [&](const DeviceInfo& device) {
        return device.platform != best.platform ||
               device.capabilities.is_gpu != best.capabilities.is_gpu ||
               device.shares_host_memory != best.shares_host_memory;
    });
    return devices;
}

std::vector<DeviceInfo> choose_devices(const DeviceOptions& options) {
    check_restrictions(options);
    if (options.backend == "reference") return {};
    const std::vector<DeviceInfo> found = inventory_for(options).devices;
    if (options.devices.empty()) return best_devices(found);
    std::vector<DeviceInfo> named;
    for (const int id : options.devices) {
        if (id < 0 || id >= size_of(found)) {
            throw InputError(format("there is no {}device {}; `tessera devices` lists them",
                                    found.empty() ? "" : found.front().backend + " ", id));
        }
        named.push_back(found[id]);
    }
    return named;
}

std::unique_ptr<Device> open_device(const DeviceOptions& options) {
    const std::vector<DeviceInfo> devices = choose_devices(options);
    return devices.empty() ? nullptr : open_device(devices.front(), options);
}

std::unique_ptr<Device> open_device(const DeviceInfo& info, const DeviceOptions& options,
                                    Share share) {
    return backend_named(info.backend).open(restricted(info, options), share);
}

std::unique_ptr<Device> open_sibling(Device& device, int compute_units) {
    DeviceInfo info = device.info();
    info.capabilities.compute_units = compute_units;
    return dynamic_cast<BackendDevice&>(device).open_sibling(info);
}

}  // namespace tessera::gpu
