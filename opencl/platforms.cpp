#include "opencl/platforms.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "gpu/kernel_cache.h"
#include "gpu/restrictions.h"
#include "opencl/backend.h"
#include "support/arithmetic.h"

namespace tessera::opencl {
namespace {

template <class T>
T property(cl_device_id device, cl_device_info name) {
    return query<T>(clGetDeviceInfo, device, name);
}

int number(cl_device_id device, cl_device_info name) {
    return static_cast<int>(property<cl_uint>(device, name));
}

std::string text(cl_device_id device, cl_device_info name) {
    std::string value = query_text(clGetDeviceInfo, device, name);
    return value.erase(value.find_last_not_of(' ') + 1);
}

bool has_extension(cl_device_id device, const std::string& name) {
    return (" " + text(device, CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") !=
           std::string::npos;
}

void detect_nvidia(FoundDevice& device) {
    constexpr int first_with_vector_atomics = 9;  // compute capability
    constexpr int first_with_ptx_8_1 = 530;       // driver
    device.extensions = Extensions::nvidia;
    device.info.subgroup_sizes = {number(device.handle, CL_DEVICE_WARP_SIZE_NV)};
    gpu::Capabilities& has = device.info.capabilities;
    has.float_atomics = has.raw_addresses = has.caps_registers = has.shares_launches = true;
    has.joins_launches = true;  // without register caps, a short part could crowd out the pairs
    has.compiles_in_background = true;  // other drivers have not been tried on several threads
    const auto uuid = query_list<char>(clGetDeviceInfo, device.handle, CL_DEVICE_UUID_KHR);
    device.info.card_uuid.assign(uuid.begin(), uuid.end());
    device.vector_atomics =
        number(device.handle, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= first_with_vector_atomics &&
        std::atoi(device.info.driver.c_str()) >= first_with_ptx_8_1;
}

void detect_amd(FoundDevice& device) {
    device.extensions = Extensions::amd;
    device.info.subgroup_sizes = {number(device.handle, CL_DEVICE_WAVEFRONT_WIDTH_AMD)};
    // This variable changes the compiler's wavefront, but not the width that the device reports.
    const char* wave32_mode = std::getenv("GPU_ENABLE_WAVE32_MODE");
    if (wave32_mode != nullptr) {
        device.info.driver += std::string(", GPU_ENABLE_WAVE32_MODE=") + wave32_mode;
        if (std::string_view(wave32_mode) != "1") device.info.subgroup_sizes.clear();
    }
    // No extension tells of the instruction, but the device's name is its instruction set.
    const std::string& name = device.info.name;
    constexpr std::array with_float_atomics = {"gfx90a", "gfx94", "gfx95", "gfx11", "gfx12"};
    device.info.capabilities.float_atomics = std::ranges::any_of(
        with_float_atomics, [&](const char* family) { return name.starts_with(family); });
}

void detect_intel(FoundDevice& device) {
    device.extensions = Extensions::intel;
    for (const std::size_t size :
         query_list<std::size_t>(clGetDeviceInfo, device.handle, CL_DEVICE_SUB_GROUP_SIZES_INTEL)) {
        device.info.subgroup_sizes.push_back(static_cast<int>(size));
    }
}

void detect_khronos(FoundDevice& device) {
    // Only a guess at what the compiler will choose; each kernel is checked against it.
    constexpr cl_device_info preferred_group_size_multiple = 0x1067;  // from OpenCL 3.0
    device.extensions = Extensions::khronos;
    device.info.subgroup_sizes = {
        static_cast<int>(property<std::size_t>(device.handle, preferred_group_size_multiple))};
}

void detect_subgroups(FoundDevice& device) {
    const auto has = [&](const char* name) { return has_extension(device.handle, name); };
    gpu::Capabilities& capabilities = device.info.capabilities;
    // AMD's builtins need its clang-based compiler, which the driver's version calls LC.
    const bool has_amd_builtins = device.info.driver.find("LC") != std::string::npos;
    if (device.is_pocl()) {
        // Its sub-groups, where it has any, ask that the whole work-group reach each call.
    } else if (has("cl_nv_device_attribute_query")) {
        detect_nvidia(device);
    } else if (has("cl_amd_device_attribute_query") && has_amd_builtins && capabilities.is_gpu) {
        detect_amd(device);
    } else if (has("cl_intel_subgroups") && has("cl_intel_required_subgroup_size")) {
        detect_intel(device);
    } else if (has("cl_khr_subgroups") && has("cl_khr_subgroup_shuffle")) {
        detect_khronos(device);
    }

    std::vector<int>& sizes = device.info.subgroup_sizes;
    std::erase_if(sizes, [](int size) { return !gpu::is_team_size(size); });
    if (!capabilities.is_gpu) return;
    capabilities.team_size = gpu::emulated_team_size;
    if (sizes.empty()) return;
    // The kernels are tuned for 32. But at that width Intel's compiler spills up to 900 registers
    // of the mesh's kernels for Xe-LP and Arc, and at 16 none.
    const int best = device.extensions == Extensions::intel ? 16 : 32;
    capabilities.subgroup_size =
        std::ranges::min(sizes, {}, [&](int size) { return std::abs(size - best); });
    capabilities.team_size = capabilities.subgroup_size;
}

/// For devices whose vendor has no way of its own.
void detect_standard_float_atomics(FoundDevice& device) {
    constexpr cl_device_info single_precision_atomics = 0x4231;  // from cl_ext_float_atomics
    constexpr cl_bitfield adds_in_global_memory = 1 << 1;
    if (device.is_pocl() || device.extensions == Extensions::nvidia ||
        device.extensions == Extensions::amd)
        return;
    device.has_standard_float_atomics =
        text(device.handle, CL_DEVICE_VERSION).starts_with("OpenCL 3") &&
        has_extension(device.handle, "cl_ext_float_atomics") &&
        (property<cl_bitfield>(device.handle, single_precision_atomics) & adds_in_global_memory) !=
            0;
    device.info.capabilities.float_atomics = device.has_standard_float_atomics;
}

FoundDevice describe(cl_platform_id platform, cl_device_id handle) {
    FoundDevice device{platform, handle};
    device.info = {
        .backend = "opencl",
        .platform = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
        .name = text(handle, CL_DEVICE_NAME),
        .driver = text(handle, CL_DRIVER_VERSION),
        .shares_host_memory = property<cl_bool>(handle, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0};
    const auto type = property<cl_device_type>(handle, CL_DEVICE_TYPE);
    device.info.capabilities = {
        .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
        .int64_atomics = has_extension(handle, "cl_khr_int64_base_atomics"),
        .compute_units = number(handle, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size =
            static_cast<int>(property<std::size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .local_memory = property<cl_ulong>(handle, CL_DEVICE_LOCAL_MEM_SIZE),
        .global_memory = property<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_SIZE)};
    // Version 22.3 has got the forces of a reaction field wrong, and those of PME right.
    const bool is_rusticl = device.info.platform == "rusticl";
    device.info.capabilities.has_suspect_compiler = is_rusticl;
    device.info.capabilities.pools_local_memory = is_rusticl;
    // Its CPU device imitates a GPU, and gets a CPU's own kernels wrong, likely by capping long
    // loops.
    if (is_rusticl) device.info.capabilities.team_size = gpu::emulated_team_size;
    // OpenCL does not promise it, but PoCL's kernels are threads of this process.
    device.info.capabilities.has_mailboxes = device.is_pocl() && !device.info.capabilities.is_gpu;
    detect_subgroups(device);
    detect_standard_float_atomics(device);
    return device;
}

bool has_opencl_1_2(cl_device_id device) {
    const std::string version = text(device, CL_DEVICE_VERSION);
    return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

bool is_usable(cl_device_id device) {
    return has_opencl_1_2(device) && property<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
           property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
           property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0;
}

/// PoCL offers no device if it cannot write its cache. Then it gets a folder for this process.
class PoclCache {
public:
    PoclCache() {
        if (std::getenv("POCL_CACHE_DIR") != nullptr || gpu::user_cache_folder().empty()) return;
        const std::string usual = gpu::user_cache_folder() + "/pocl/kcache";
        std::error_code ignored;
        std::filesystem::create_directories(usual, ignored);
        if (access(usual.c_str(), W_OK) == 0) return;
        std::string name = std::filesystem::temp_directory_path(ignored) / "tessera-pocl-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) return;
        temporary_ = name;
        setenv("POCL_CACHE_DIR", name.c_str(), 0);
    }

    ~PoclCache() {
        std::error_code ignored;
        if (!temporary_.empty()) std::filesystem::remove_all(temporary_, ignored);
    }

private:
    std::string temporary_;
};

/// The answer of clGetPlatformIDs or clGetDeviceIDs. Both report "none" as an error.
template <class Id>
std::vector<Id> identifiers(auto get_ids, auto... question) {
    cl_uint count = 0;
    if (get_ids(question..., 0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<Id> ids(count);
    if (get_ids(question..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
    return ids;
}

}  // namespace

std::vector<FoundDevice> find_devices() {
    static const PoclCache pocl_cache;
    constexpr cl_device_type types = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU;
    std::vector<FoundDevice> devices;
    for (cl_platform_id platform : identifiers<cl_platform_id>(clGetPlatformIDs)) {
        for (cl_device_id handle : identifiers<cl_device_id>(clGetDeviceIDs, platform, types)) {
            if (is_usable(handle)) devices.push_back(describe(platform, handle));
        }
    }
    std::stable_partition(devices.begin(), devices.end(), [](const FoundDevice& device) {
        return device.info.capabilities.is_gpu;
    });
    for (int id = 0; id < size_of(devices); ++id) devices[id].info.id = id;
    return devices;
}

// PoCL's own fission starts a thread for every core in every process, and wakes them all for each
// command. Eight ranks then take half as long again as with a thread each.
void expect_share_of_cpu(gpu::Share share) {
    const std::string threads = std::to_string(share.compute_units);
    for (const char* name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
        if (std::getenv(name) != nullptr) return;
    }
    setenv("POCL_MAX_PTHREAD_COUNT", threads.c_str(), 0);
}

gpu::Inventory list_devices() {
    gpu::Inventory inventory;
    for (const FoundDevice& device : find_devices()) inventory.devices.push_back(device.info);
    if (inventory.devices.empty()) {
        inventory.why_empty =
            "no OpenCL platform offers one of version 1.2 or later; install your GPU's driver, or "
            "pocl-opencl-icd for the "
            "CPU";
    }
    return inventory;
}

}  // namespace tessera::opencl
