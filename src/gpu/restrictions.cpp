#include "gpu/restrictions.h"

#include <algorithm>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

// The most that small GPUs allow.
constexpr int small_group_size = 256;
constexpr std::size_t small_local_memory = 32 << 10;

void take_away(Capabilities& has, const std::string& name) {
    if (name == "fp64") return;  // accepted, though no kernel uses double precision
    if (name == "int64-atomics") {
        has.int64_atomics = false;
    } else if (name == "float-atomics") {
        has.float_atomics = false;
    } else if (name == "large-groups") {
        has.max_group_size = std::min(has.max_group_size, small_group_size);
    } else if (name == "large-local-memory") {
        has.local_memory = std::min(has.local_memory, small_local_memory);
    } else if (name == "raw-addresses") {
        // One edit of the PTX brings both the addresses and the register caps.
        if (has.raw_addresses)
            has.raw_addresses = has.caps_registers = has.shares_launches = has.joins_launches =
                false;
    } else if (name == "shared-launches") {
        has.shares_launches = false;
    } else if (name == "joint-launches") {
        has.joins_launches = false;
    } else {
        throw InputError(format(
            "--without takes fp64, int64-atomics, float-atomics, large-groups, "
            "large-local-memory, raw-addresses, shared-launches and joint-launches, not '{}'",
            name));
    }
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
    for (const std::string& name : options.without) take_away(device.capabilities, name);
    if (options.subgroup_size) set_subgroup_size(device, *options.subgroup_size);
    return device;
}

}  // namespace tessera::gpu
