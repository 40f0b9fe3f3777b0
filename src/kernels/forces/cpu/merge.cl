// Moves the workers' private forces to the common array. Work-items take contiguous ranges of
// slots.
#include "kernels/forces/cpu/private_forces.h"

KERNEL(1)
void merge_forces(GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                  GLOBAL Worker* RESTRICT workers, int slots) {
    workers[global_id()].claimed = 0;
    const int first = start_of_share(slots, global_id(), global_size());
    const int end = start_of_share(slots, global_id() + 1, global_size());
    const int shift = region_shift(slots);
    for (int worker = 1; worker < global_size(); ++worker) {
        GLOBAL Force* own = forces_of_worker(worker, forces, private_forces, slots);
        for (int region = first >> shift; region << shift < end; ++region) {
            if ((workers[worker].regions >> region & 1) == 0) continue;
            const int end_slot = min((region + 1) << shift, end);
            for (int slot = max(region << shift, first); slot < end_slot; ++slot) {
                accumulate(&forces[slot], own[slot]);
                clear_force(own, slot);
            }
        }
    }
}
