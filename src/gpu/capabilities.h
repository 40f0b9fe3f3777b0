#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tessera::gpu {

/// What a device can do. Kernels have a fallback for everything that may be missing.
struct Capabilities {
    bool is_gpu = false;
    int subgroup_size = 0;  // zero without sub-groups
    bool int64_atomics = false;
    bool float_atomics = false;
    int compute_units = 1;
    int max_group_size = 1;
    std::size_t local_memory = 0;
    std::size_t global_memory = 0;

    /// Work-items that cooperate in a kernel: a sub-group; without sub-groups, a small work-group
    /// on a GPU and a single work-item on a CPU. TEAM_SIZE in kernels.
    int team_size = 1;

    bool pools_local_memory = false;      // a kernel needs that of its whole program
    bool lanes_have_priorities = false;   // the main lane's kernels overtake the side lane's
    bool replays_graphs = false;          // a prepared plan's launches cost almost nothing
    bool compiles_in_background = false;  // Device::compile returns before the program is built
    bool caps_registers = false;          // KERNEL_RESIDENT limits a kernel's registers
    bool shares_launches = false;         // one launch can serve several runs
    bool joins_launches = false;          // one launch of several kernels pays
    bool has_mailboxes = false;           // a running kernel sees what other processes write
    bool raw_addresses = false;           // edited PTX takes addresses; see opencl::AddressBook
    bool has_suspect_compiler = false;    // the self-check also tries pairs without a mesh
};

struct DeviceInfo {
    std::string backend;  // "opencl" or "cuda"
    int id = 0;           // what --device takes; counted within the backend
    std::string platform;
    std::string name;
    std::string driver;
    Capabilities capabilities;
    std::vector<int> subgroup_sizes;  // what --subgroup-size may choose from
    bool shares_host_memory = false;

    /// Identifies a card across processes. Only set for cards on which processes take turns.
    std::string card_uuid;

    /// For the log: how an open device passes buffers to kernels. Empty if there is only one way.
    std::string addressing;
};

}  // namespace tessera::gpu
