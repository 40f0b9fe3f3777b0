// The box, the step counter, and values that cross between the host and the slots.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/status.h"

/// Derives the rest of DeviceBox from the three box vectors that the host wrote.
KERNEL(1)
void complete_box(GLOBAL DeviceBox* box) {
    store_box(box, xyz(box->a), xyz(box->b), xyz(box->c));
}

KERNEL(1)
void count_steps(GLOBAL Status* status, int steps) {
    if (!is_halted(status)) status->step += steps;
    halt_if_outrun(status, 0);
}

/// Atoms keep their slots, charges and masses, and come to rest.
KERNEL(128)
void place_atoms(GLOBAL const float4* RESTRICT by_atom, GLOBAL const int* RESTRICT slot_of_atom,
                 GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities, int atoms) {
    const int atom = global_id();
    if (atom >= atoms) return;
    const int slot = slot_of_atom[atom];
    positions[slot] = with_w(xyz(by_atom[atom]), positions[slot].w);
    velocities[slot] = make_float4(0.0f, 0.0f, 0.0f, velocities[slot].w);
}

KERNEL(128)
void take_forces(GLOBAL Force* RESTRICT forces, GLOBAL float4* RESTRICT taken, int slots) {
    const int slot = global_id();
    if (slot < slots) taken[slot] = with_w(take_force(forces, slot), 0.0f);
}
