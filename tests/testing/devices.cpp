#include "testing/devices.h"

#include <algorithm>
#include <map>

#include "cuda/backend.h"
#include "gpu/selection.h"

namespace tessera::testing {
namespace {

bool suits(const gpu::DeviceInfo& device, Target target) {
    const bool wants_gpu = target == Target::cuda || target == Target::opencl_gpu;
    if (target == Target::cpu_subgroups && std::ranges::count(device.subgroup_sizes, 16) == 0) {
        return false;
    }
    return device.capabilities.is_gpu == wants_gpu;
}

std::unique_ptr<gpu::Device> open(Target target) {
    gpu::DeviceOptions options{.backend = target == Target::cuda ? "cuda" : "opencl"};
    if (std::ranges::count(gpu::built_backends(), options.backend) == 0) return nullptr;
    if (target == Target::cpu_subgroups) options.subgroup_size = 16;
    if (target == Target::cpu_teams || target == Target::cpu_floats) options.subgroup_size = 0;
    if (target == Target::cpu_teams) options.without = {"int64-atomics", "float-atomics"};
    for (gpu::DeviceInfo device : gpu::list_devices(options.backend).devices) {
        if (target == Target::cpu_floats) device.capabilities.float_atomics = true;
        // Kernels then cut small systems into as many pieces as on an H100.
        if (target == Target::cpu_subgroups) device.capabilities.compute_units = 132;
        if (suits(device, target)) return gpu::open_device(device, options);
    }
    return nullptr;
}

}  // namespace

gpu::Device* device_for(Target target) {
    // Never closed: drivers may have shut down before static objects are destroyed.
    static auto& devices = *new std::map<Target, std::unique_ptr<gpu::Device>>;
    if (!devices.contains(target)) devices.emplace(target, open(target));
    return devices.at(target).get();
}

gpu::Device* cuda_compiler() {
#ifdef TESSERA_WITH_CUDA
    static const std::unique_ptr<gpu::Device> compiler = cuda::open_compiler({});
    return compiler.get();
#else
    return nullptr;
#endif
}

void DeviceTest::SetUp() {
    if (device_for(GetParam()) == nullptr) {
        GTEST_SKIP() << "this machine has no " << target_name({GetParam(), 0}) << " device";
    }
}

std::string target_name(const ::testing::TestParamInfo<Target>& target) {
    constexpr std::array names = {"cpu",        "cpu_teams",  "cpu_subgroups",
                                  "cpu_floats", "opencl_gpu", "cuda"};
    return names.at(static_cast<std::size_t>(target.param));
}

}  // namespace tessera::testing
