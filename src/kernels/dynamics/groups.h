// Reading the list of update groups. An entry holds the slots of the members, and marks its kind
// where a slot would be. Constants: HAS_FROZEN and HAS_FLOW.
#pragma once

#include "kernels/box.h"
#include "kernels/dynamics/driving.h"
#include "kernels/dynamics/perturbation.h"
#include "kernels/formulas/constraints.h"

enum { COUPLED_MARK = -2, WATER_MARK = -3 };

/// A water's mark counts on downwards to the slot of the site that it carries.
INLINE int water_mark(int site) {
    return WATER_MARK + NO_SLOT - site;
}

INLINE int site_of_water(int4 entry) {
    return WATER_MARK + NO_SLOT - entry.w;
}

/// Which list an entry belongs to; none for a cleared entry.
INLINE int list_of(int4 entry) {
    if (entry.x == entry.y) return NO_LIST;
    if (entry.w <= WATER_MARK) return LIST_OF_WATERS;
    if (entry.w == COUPLED_MARK) return LIST_OF_COUPLED_ATOMS;
    return entry.y == NO_SLOT ? LIST_OF_LONE_ATOMS : LIST_OF_STARS;
}

/// An update group in registers.
typedef struct {
    RigidGroup rigid;
    int slot[GROUP_ATOMS];
    float4 position[GROUP_ATOMS];
    float3 rate[GROUP_ATOMS];
    float inverse_mass[GROUP_ATOMS];  // as stored; `rigid` has the weights in the constraints
    int frozen_axes[GROUP_ATOMS];
    bool is_anchored;          // a member is wholly frozen
    float3 flow[GROUP_ATOMS];  // beside the leader's; it is not in the rates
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
    rigid->length_change[0] = rigid->length_change[1] = rigid->length_change[2] = 0.0f;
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
        group->inverse_mass[member] = rigid->inverse_mass[member] = rate.w;
        group->frozen_axes[member] = 0;
        group->flow[member] = make_float3(0.0f, 0.0f, 0.0f);
    }
    group->is_anchored = false;
    const Cell cell = load_cell(box);
    UNROLL
    for (int arm = 0; arm < GROUP_ARMS; ++arm) {
        rigid->arm[arm] =
            nearest_image(cell, xyz(group->position[arm + 1]) - xyz(group->position[0]));
    }
}

INLINE void load_masses(Group* group, Masses masses) {
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (!PERTURBS_MASSES || group->rigid.is_water || member >= group->rigid.size) continue;
        const float4 stored = with_w(group->rate[member], group->inverse_mass[member]);
        group->inverse_mass[member] = group->rigid.inverse_mass[member] =
            weighed(masses, group->slot[member], stored).w;
    }
}

INLINE void load_lengths(Group* group, GLOBAL const float4* length_changes, float lambda) {
    RigidGroup* rigid = &group->rigid;
    if (!PERTURBS_LENGTHS || rigid->is_water || rigid->size == 1) return;
    const float4 changes = *length_changes;
    rigid->length_change[0] = changes.x;
    rigid->length_change[1] = changes.y;
    rigid->length_change[2] = changes.z;
    UNROLL
    for (int arm = 0; arm < GROUP_ARMS; ++arm)
        rigid->length[arm] += lambda * rigid->length_change[arm];
}

INLINE void load_freezing(Group* group, GLOBAL const AtomInfo* atom_info, float frozen_share) {
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (!HAS_FROZEN || member >= group->rigid.size) continue;
        const int axes = group->frozen_axes[member] = atom_info[group->slot[member]].frozen_axes;
        group->rigid.inverse_mass[member] =
            weight_in_constraints(group->inverse_mass[member], axes, frozen_share);
        group->is_anchored = group->is_anchored || axes == WHOLLY_FROZEN;
    }
}

/// For rates that are velocities.
INLINE void load_flow(Group* group, GLOBAL const DrivingParameters* driving,
                      GLOBAL const DeviceBox* box) {
    UNROLL
    for (int arm = 0; arm < GROUP_ARMS; ++arm) {
        if (HAS_FLOW) group->flow[arm + 1] = flow_at(driving, box, group->rigid.arm[arm]);
    }
}

INLINE void hold_frozen(const Group* group, float3* rates) {
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (HAS_FROZEN) rates[member] = free_part(rates[member], group->frozen_axes[member]);
    }
}

/// Constrains rates over `time`, which is zero if it `projects`. Returns false if that fails.
INLINE bool constrain_rates(const Group* group, bool projects, float time, float3* rates,
                            bool sums_impulses, Impulses* sums) {
    float3 before[GROUP_ATOMS];
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (HAS_FLOW) rates[member] += group->flow[member];
        before[member] = rates[member];
    }
    bool solved = true;
    if (HAS_FROZEN && group->is_anchored) {
        Impulses unwanted = no_impulses();
        solved = constrain_anchored(&group->rigid, time, rates, sums_impulses ? sums : &unwanted);
    } else {
        if (projects) project_group(&group->rigid, rates);
        if (!projects) solved = constrain_group(&group->rigid, time, rates);
        if (sums_impulses) add_group_impulses(sums, &group->rigid, before, rates);
    }
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (HAS_FLOW) rates[member] -= group->flow[member];
    }
    return solved;
}

INLINE void store_rates(const Group* group, GLOBAL float4* rates) {
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (member >= group->rigid.size) continue;
        rates[group->slot[member]] = with_w(group->rate[member], group->inverse_mass[member]);
    }
}
