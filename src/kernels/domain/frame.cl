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

/// Values by atom are three floats each: all positions, and then perhaps all velocities.
INLINE float3 vector_at(GLOBAL const float* by_atom, int index) {
    return make_float3(by_atom[3 * index], by_atom[3 * index + 1], by_atom[3 * index + 2]);
}

INLINE void put_vector(GLOBAL float* by_atom, int index, float4 value) {
    by_atom[3 * index] = value.x;
    by_atom[3 * index + 1] = value.y;
    by_atom[3 * index + 2] = value.z;
}

/// Atoms keep their slots, charges and masses. Without velocities they come to rest.
KERNEL(128)
void place_atoms(GLOBAL const float* RESTRICT by_atom, GLOBAL const int* RESTRICT slot_of_atom,
                 GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities, int atoms,
                 int with_velocities) {
    const int atom = global_id();
    if (atom >= atoms) return;
    const int slot = slot_of_atom[atom];
    const float3 rest = make_float3(0.0f, 0.0f, 0.0f);
    positions[slot] = with_w(vector_at(by_atom, atom), positions[slot].w);
    velocities[slot] =
        with_w(with_velocities ? vector_at(by_atom, atoms + atom) : rest, velocities[slot].w);
}

KERNEL(128)
void order_atoms(GLOBAL float* RESTRICT by_atom, GLOBAL const int* RESTRICT slot_of_atom,
                 GLOBAL const float4* RESTRICT positions, GLOBAL const float4* RESTRICT velocities,
                 int atoms, int with_velocities) {
    const int atom = global_id();
    if (atom >= atoms) return;
    const int slot = slot_of_atom[atom];
    put_vector(by_atom, atom, positions[slot]);
    if (with_velocities) put_vector(by_atom, atoms + atom, velocities[slot]);
}

KERNEL(128)
void take_forces(GLOBAL Force* RESTRICT forces, GLOBAL float4* RESTRICT taken, int slots) {
    const int slot = global_id();
    if (slot < slots) taken[slot] = with_w(take_force(forces, slot), 0.0f);
}
