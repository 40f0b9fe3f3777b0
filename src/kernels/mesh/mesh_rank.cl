// Returning forces from a separate PME rank to the atoms' owners.

#include "kernels/force_array.h"

KERNEL(128)
void pack_forces(GLOBAL Force* RESTRICT forces, GLOBAL float4* RESTRICT message, int slots) {
    const int slot = global_id();
    if (slot < slots) message[slot] = with_w(take_force(forces, slot), 0.0f);
}

KERNEL(128)
void unpack_forces(GLOBAL Force* forces, GLOBAL const float4* RESTRICT message, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    if (CPU_SHAPES) {  // no atomics: a CPU runs one kernel at a time
        add_force_alone(forces, slot, message[slot]);
    } else {
        add_force(forces, slot, xyz(message[slot]));
    }
}
