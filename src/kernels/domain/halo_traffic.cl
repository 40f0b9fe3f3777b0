// Packing and unpacking the halo in every step.
#include "kernels/domain/records.h"
#include "kernels/force_array.h"

#define GROUP_SIZE 128

KERNEL(GROUP_SIZE)
void pack_values(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Export* RESTRICT exports,
                 int count, int are_positions, GLOBAL const float4* RESTRICT values,
                 GLOBAL float4* RESTRICT outbox) {
    const int index = global_id();
    if (index >= count) return;
    const Export chosen = exports[index];
    const float4 value = values[chosen.slot];
    outbox[index] = are_positions ? exported_position(load_cell(box), chosen, value) : value;
}

KERNEL(GROUP_SIZE)
void unpack_values(GLOBAL const int* RESTRICT import_slots, int count,
                   GLOBAL const float4* RESTRICT inbox, GLOBAL float4* RESTRICT values) {
    if (global_id() < count) values[import_slots[global_id()]] = inbox[global_id()];
}

KERNEL(GROUP_SIZE)
void pack_forces(GLOBAL const int* RESTRICT import_slots, int count, GLOBAL Force* RESTRICT forces,
                 GLOBAL float4* RESTRICT outbox) {
    if (global_id() < count)
        outbox[global_id()] = with_w(take_force(forces, import_slots[global_id()]), 0.0f);
}

/// An atom may come back from several ranks. On a CPU one work-item takes all, and needs no
/// atomics.
KERNEL(CPU_SHAPES ? 1 : GROUP_SIZE)
void unpack_forces(GLOBAL const Export* RESTRICT exports, int count,
                   GLOBAL const float4* RESTRICT inbox, GLOBAL Force* forces) {
    for (int index = global_id(); index < count; index += global_size()) {
        if (CPU_SHAPES) {
            add_force_alone(forces, exports[index].slot, inbox[index]);
        } else {
            add_force(forces, exports[index].slot, xyz(inbox[index]));
        }
    }
}
