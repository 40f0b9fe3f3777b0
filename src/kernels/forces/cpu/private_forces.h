#pragma once

// Forces without atomics. The first worker adds to the common array, and each of the others to one
// of its own, where it marks the blocks of slots that it touches.

#include "kernels/force_array.h"

typedef struct {
    GLOBAL Force* forces;
    GLOBAL int* touched;
} WorkerForces;

INLINE WorkerForces forces_of_worker(int worker, GLOBAL Force* common, GLOBAL Force* private_forces,
                                     GLOBAL int* touched, int blocks) {
    const WorkerForces own = {
        worker == 0 ? common : private_forces + (long)(worker - 1) * blocks * FORCE_BLOCK,
        touched + worker * blocks};
    return own;
}

INLINE void add_worker_force(WorkerForces own, uint slot, float4 force) {
    add_force_alone(own.forces, slot, force);
    own.touched[slot / FORCE_BLOCK] = 1;
}

/// Moves the private forces to the common array. Work-items take contiguous ranges of blocks.
KERNEL(1)
void merge_forces(GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                  GLOBAL int* RESTRICT touched, int blocks, int slots) {
    const int workers = global_size();
    const int first = blocks * global_id() / workers, end = blocks * (global_id() + 1) / workers;
    for (int worker = 1; worker < workers; ++worker) {
        const WorkerForces own = forces_of_worker(worker, forces, private_forces, touched, blocks);
        for (int block = first; block < end; ++block) {
            if (!own.touched[block]) continue;
            own.touched[block] = 0;
            const int end_slot = min((block + 1) * FORCE_BLOCK, slots);
            for (int slot = block * FORCE_BLOCK; slot < end_slot; ++slot) {
                accumulate(&forces[slot], own.forces[slot]);
                clear_force(own.forces, slot);
            }
        }
    }
}
