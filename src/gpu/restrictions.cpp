#include "gpu/restrictions.h"

#include <algorithm>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

bool& capability_named(Capabilities& capabilities, const std::string& name) {
    if (name == "fp64") return capabilities.fp64;
    if (name == "int64-atomics") return capabilities.int64_atomics;
    if (name == "float-atomics") return capabilities.float_atomics;
    throw InputError(
        format("--without takes fp64, int64-atomics and float-atomics, not '{}'", name));
}

void set_subgroup_size(DeviceInfo& device, int size) {
    if (size != 0 && !is_team_size(size)) {
        throw InputError(format("--subgroup-size must be 0, 8, 16, 32 or 64, not {}", size));
    }
    const bool emulated = size == 0 || device.subgroup_sizes.empty();
    if (!emulated && std::ranges::count(device.subgroup_sizes, size) == 0) {
        std::string sizes = "0";
        for (const int other : device.subgroup_sizes) sizes += format(" or {}", other);
        throw InputError(format("on {}, --subgroup-size must be {}", device.name, sizes));
    }
    device.capabilities.subgroup_size = emulated ? 0 : size;
    device.capabilities.team_size = size == 0 ? emulated_team_size : size;
}

}  // namespace

void check_restrictions(const DeviceOptions& options) {
    restricted({}, options);
}

DeviceInfo restricted(DeviceInfo device, const DeviceOptions& options) {
    for (const std::string& name : options.without) {
        capability_named(device.capabilities, name) = false;
    }
    if (options.subgroup_size) set_subgroup_size(device, *options.subgroup_size);
    return device;
}

}  // namespace tessera::gpu
