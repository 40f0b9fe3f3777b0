// Reading the list of update groups. An entry holds the slots of the members, and marks its kind
// where a slot would be.
#pragma once

#include "kernels/box.h"
#include "kernels/dynamics/records.h"
#include "kernels/formulas/constraints.h"

enum { WATER_MARK = -2, COUPLED_MARK = -3 };

/// Which list an entry belongs to; none for a cleared entry.
INLINE int list_of(int4 entry) {
    if (entry.x == entry.y) return NO_LIST;
    if (entry.w == WATER_MARK) return LIST_OF_WATERS;
    if (entry.w == COUPLED_MARK) return LIST_OF_COUPLED_ATOMS;
    return entry.y == NO_SLOT ? LIST_OF_LONE_ATOMS : LIST_OF_STARS;
}

/// An update group in registers.
typedef struct {
    RigidGroup rigid;
    int slot[GROUP_ATOMS];
    float4 position[GROUP_ATOMS];
    float3 rate[GROUP_ATOMS];
} Group;

/// With a constant `list`, the compiler specialises the caller for that kind of group.
INLINE void load_group(Group* group, int list, int4 entry, float4 lengths,
                       GLOBAL const float4* positions, GLOBAL const float4* rates,
                       GLOBAL const DeviceBox* box) {
    RigidGroup* rigid = &group->rigid;
    rigid->is_water = list == LIST_OF_WATERS;
    rigid->size = rigid->is_water ? 3 : 1;
    if (list == LIST_OF_STARS) rigid->size = entry.z == NO_SLOT ? 2 : entry.w == NO_SLOT ? 3 : 4;
    rigid->length[0] = lengths.x;
    rigid->length[1] = lengths.y;
    rigid->length[2] = lengths.z;
    group->slot[0] = entry.x;
    group->slot[1] = entry.y;
    group->slot[2] = entry.z;
    group->slot[3] = entry.w;
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        float4 rate = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
        if (member < rigid->size) {
            group->position[member] = positions[group->slot[member]];
            rate = rates[group->slot[member]];
        } else {
            group->position[member] = group->position[0];
        }
        group->rate[member] = xyz(rate);
        rigid->inverse_mass[member] = rate.w;
    }
    const Cell cell = load_cell(box);
    UNROLL
    for (int arm = 0; arm < GROUP_ARMS; ++arm) {
        rigid->arm[arm] =
            nearest_image(cell, xyz(group->position[arm + 1]) - xyz(group->position[0]));
    }
}

INLINE void store_rates(const Group* group, GLOBAL float4* rates) {
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (member >= group->rigid.size) continue;
        rates[group->slot[member]] = with_w(group->rate[member], group->rigid.inverse_mass[member]);
    }
}
