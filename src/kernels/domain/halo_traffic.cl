// Packing and unpacking the halo in every step.
#include "kernels/domain/records.h"
#include "kernels/force_array.h"

#define GROUP_SIZE 128

INLINE void put(GLOBAL float* message, int width, int index, float4 value) {
    GLOBAL float* item = message + width * index;
    item[0] = value.x;
    item[1] = value.y;
    item[2] = value.z;
    if (width == 4) item[3] = value.w;
}

INLINE float3 three_of(GLOBAL const float* message, int width, int index) {
    GLOBAL const float* item = message + width * index;
    return make_float3(item[0], item[1], item[2]);
}

KERNEL(GROUP_SIZE)
void pack_values(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Export* RESTRICT exports,
                 GLOBAL const HaloSizes* RESTRICT sizes, int are_positions,
                 GLOBAL const float4* RESTRICT values, GLOBAL float* RESTRICT outbox) {
    const int index = global_id(), width = sizes->width;
    if (index >= sizes->exports) return;
    const Export chosen = exports[index];
    const float4 value = values[chosen.slot];
    put(outbox, width, index,
        are_positions ? exported_position(load_cell(box), chosen, value) : value);
}

KERNEL(GROUP_SIZE)
void unpack_values(GLOBAL const int* RESTRICT import_slots, GLOBAL const HaloSizes* RESTRICT sizes,
                   GLOBAL const float* RESTRICT inbox, GLOBAL float4* RESTRICT values) {
    const int index = global_id(), width = sizes->width;
    if (index >= sizes->imports) return;
    const int slot = import_slots[index];
    values[slot] =
        with_w(three_of(inbox, width, index), width == 4 ? inbox[4 * index + 3] : values[slot].w);
}

KERNEL(GROUP_SIZE)
void pack_forces(GLOBAL const int* RESTRICT import_slots, GLOBAL const HaloSizes* RESTRICT sizes,
                 GLOBAL Force* RESTRICT forces, GLOBAL float* RESTRICT outbox) {
    const int index = global_id(), width = sizes->width;
    if (index < sizes->imports)
        put(outbox, width, index, with_w(take_force(forces, import_slots[index]), 0.0f));
}

/// Several ranks may return a force on one atom. A CPU uses one work-item, to avoid atomics.
KERNEL(CPU_SHAPES ? 1 : GROUP_SIZE)
void unpack_forces(GLOBAL const Export* RESTRICT exports, GLOBAL const HaloSizes* RESTRICT sizes,
                   GLOBAL const float* RESTRICT inbox, GLOBAL Force* forces) {
    const int count = sizes->exports, width = sizes->width;
    for (int index = global_id(); index < count; index += global_size()) {
        const float3 force = three_of(inbox, width, index);
        if (CPU_SHAPES) {
            add_force_alone(forces, exports[index].slot, with_w(force, 0.0f));
        } else {
            add_force(forces, exports[index].slot, force);
        }
    }
}
