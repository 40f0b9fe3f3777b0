#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tessera::gpu {

/// What a device can do. Kernels have a fallback for everything that may be missing.
struct Capabilities {
    bool is_gpu = false;
    int subgroup_size = 0;  // zero without sub-groups
    bool fp64 = false;
    bool int64_atomics = false;
    bool float_atomics = false;
    int compute_units = 1;
    int max_group_size = 1;
    std::size_t local_memory = 0;
    std::size_t global_memory = 0;

    /// Work-items that cooperate in a kernel: a sub-group; without sub-groups, a small work-group
    /// on a GPU and a single work-item on a CPU. TEAM_SIZE in kernels.
    int team_size = 1;
};

struct DeviceInfo {
    std::string backend;  // "opencl" or "cuda"
    int id = 0;           // what --device takes; it counts within the backend
    std::string platform;
    std::string name;
    std::string driver;
    Capabilities capabilities;
    std::vector<int> subgroup_sizes;  // what --subgroup-size may choose from
    bool shares_host_memory = false;

    /// The same in every process. Only set for cards on which processes take turns.
    std::string card_uuid;
};

}  // namespace tessera::gpu
