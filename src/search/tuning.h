#pragma once

#include <algorithm>

#include "gpu/program.h"

namespace tessera::search {

/// Choices that change the speed of a run and not its accuracy. `tessera tune` searches them.
struct Tuning {
    // Work-items in a group, and the most registers that each may use. The times are an H200's for
    // 1.1 million atoms, in us.
    int pair_group = 128, pair_registers = 0;  // 554, 562, 572 with 64, 128, 256; zero: by the deck
    int prune_group = 64, prune_registers = 64;     // 570, 367, 319 with 48, 56, 64
    int search_group = 128, search_registers = 64;  // 1306, 1482, 1653 with 64, 80, 96

    int prune_batch = 2;  // entries that a work-item has in flight: 353, 319, 382 with 1, 2, 4

    // In steps; zero leaves both to the cost model. The radii follow from the deck's tolerances.
    int prune_interval = 0, search_interval = 0;

    int lanes = 0;  // 2 runs the pair kernel concurrently with PME; zero chooses by size

    bool operator==(const Tuning&) const = default;
};

/// Sets the constants of `KERNEL_RESIDENT(TEAM_GROUP(TUNED_GROUP_SIZE), RESIDENT_GROUPS)`.
inline gpu::Constants with_shape(gpu::Constants constants, int group_size, int registers) {
    constexpr int registers_per_unit = 65536, most_groups = 16;  // on NVIDIA, where the cap works
    return constants.set("TUNED_GROUP_SIZE", group_size)
        .set("RESIDENT_GROUPS",
             std::min(registers_per_unit / (group_size * registers), most_groups));
}

}  // namespace tessera::search
