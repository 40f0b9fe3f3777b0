#include "cuda/platform.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "cuda/backend.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::cuda {
namespace {

int attribute(CUdevice device, CUdevice_attribute name) {
    int value = 0;
    check(DRIVER(cuDeviceGetAttribute)(&value, name, device), "describing a device");
    return value;
}

/// Returns the driver's CUDA version.
std::string start_driver() {
    constexpr int needed = CUDA_VERSION / 1000;
    if (!is_installed(Library::driver)) {
        throw std::runtime_error("NVIDIA's driver (libcuda.so.1) is not installed");
    }
    if (!is_installed(Library::nvrtc)) {
        throw std::runtime_error(format("NVRTC (libnvrtc.so.{}) is not installed", needed));
    }
    check(DRIVER(cuInit)(0), "starting the driver");
    int version = 0;
    check(DRIVER(cuDriverGetVersion)(&version), "starting the driver");
    if (version / 1000 < needed) {
        throw std::runtime_error(format("NVIDIA's driver is too old for CUDA {}", needed));
    }
    return format("{}.{}", version / 1000, version % 1000 / 10);
}

FoundDevice describe(int ordinal) {
    FoundDevice device{.info = common_info()};
    check(DRIVER(cuDeviceGet)(&device.handle, ordinal), "finding a device");
    const auto ask = [&](CUdevice_attribute name) { return attribute(device.handle, name); };
    device.architecture = 10 * ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    std::array<char, 256> name{};
    check(DRIVER(cuDeviceGetName)(name.data(), name.size() - 1, device.handle), "naming a device");
    device.info.name = name.data();
    CUuuid uuid{};
    // The first version, which CUDA 12's headers pick, gives a MIG slice its whole card's.
    check(DRIVER(cuDeviceGetUuid_v2)(&uuid, device.handle), "naming a device");
    device.info.card_uuid.assign(uuid.bytes, sizeof uuid.bytes);
    device.info.shares_host_memory = ask(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    gpu::Capabilities& capabilities = device.info.capabilities;
    capabilities.compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    check(DRIVER(cuDeviceTotalMem)(&capabilities.global_memory, device.handle), "sizing a device");
    return device;
}

std::vector<int> compiler_architectures() {
    int count = 0;
    check(NVRTC(nvrtcGetNumSupportedArchs)(&count), "asking for architectures");
    std::vector<int> architectures(count);
    check(NVRTC(nvrtcGetSupportedArchs)(architectures.data()), "asking for architectures");
    return architectures;
}

}  // namespace

gpu::DeviceInfo common_info() {
    constexpr int warp = 32;
    return {.backend = "cuda",
            .platform = "CUDA",
            .capabilities = {.is_gpu = true,
                             .subgroup_size = warp,
                             .int64_atomics = true,
                             .float_atomics = true,
                             .max_group_size = 1024,
                             .local_memory = 48 << 10,  // the limit for static arrays
                             .team_size = warp,
                             .lanes_have_priorities = true,
                             .replays_graphs = true,
                             .compiles_in_background = true,
                             .caps_registers = true,
                             .shares_launches = true,
                             .joins_launches = true,
                             .has_mailboxes = true},
            .subgroup_sizes = {warp}};
}

std::vector<FoundDevice> find_devices() {
    const std::string driver = start_driver();
    int count = 0;
    check(DRIVER(cuDeviceGetCount)(&count), "counting devices");
    const std::vector<int> architectures = compiler_architectures();
    std::vector<FoundDevice> devices;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        FoundDevice device = describe(ordinal);
        device.info.id = size_of(devices);
        device.info.driver = driver;
        if (std::ranges::count(architectures, device.architecture) > 0) devices.push_back(device);
    }
    if (devices.empty()) throw std::runtime_error("this NVRTC supports none of the GPUs");
    return devices;
}

gpu::Inventory list_devices() {
    gpu::Inventory inventory;
    try {
        for (const FoundDevice& device : find_devices()) inventory.devices.push_back(device.info);
    } catch (const std::runtime_error& error) {
        inventory.why_empty = error.what();
    }
    return inventory;
}

}  // namespace tessera::cuda
