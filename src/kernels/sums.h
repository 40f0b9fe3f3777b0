// Sums over all work-items of any number of launches. See sum_layout.h.
#pragma once

#include "kernels/sum_layout.h"

INLINE void add_to_sum(GLOBAL long* sums, int index, float value) {
    if (value == 0.0f) return;
    const int exponent = ((as_int(value) >> 23) & 0xff) - 127;
    GLOBAL long* limbs = sums + index * SUM_WORDS + (group_id() % SUM_COPIES) * SUM_LIMBS;
    if (exponent > 127) {
        atomic_add_long(&limbs[SUM_FINITE_LIMBS], 1);
        return;
    }
    const int limb = max(exponent, 0) / SUM_LIMB_BITS;
    const float per_unit = as_float((127 + SUM_FRACTION_BITS - limb * SUM_LIMB_BITS) << 23);
    atomic_add_long(&limbs[limb], (long)rint(value * per_unit));
}

/// Adds every member's value.
INLINE void team_add_to_sum(Team team, GLOBAL long* sums, int index, float value) {
    const float total = team_sum(team, value);
    if (team_lane() == 0) add_to_sum(sums, index, total);
}

/// Returns a sum as a leading part and a remainder, and clears it.
INLINE float2 take_sum(GLOBAL long* sums, int index) {
    GLOBAL long* words = sums + index * SUM_WORDS;
    long limbs[SUM_LIMBS];
    UNROLL
    for (int limb = 0; limb < SUM_LIMBS; ++limb) {
        limbs[limb] = 0;
        UNROLL
        for (int copy = 0; copy < SUM_COPIES; ++copy) limbs[limb] += words[copy * SUM_LIMBS + limb];
    }
    UNROLL
    for (int word = 0; word < SUM_WORDS; ++word) words[word] = 0;

    float2 sum = make_float2(0.0f, 0.0f);
    UNROLL
    for (int limb = 0; limb < SUM_FINITE_LIMBS; ++limb) {
        const float unit = as_float((127 - SUM_FRACTION_BITS + limb * SUM_LIMB_BITS) << 23);
        const float leading = (float)limbs[limb];
        const float part = leading * unit;
        const float total = sum.x + part;
        const float taken = total - sum.x;
        sum.y += (sum.x - (total - taken)) + (part - taken);
        sum.y += (float)(limbs[limb] - (long)leading) * unit;
        sum.x = total;
    }
    if (limbs[SUM_FINITE_LIMBS] != 0) sum.x = as_float(0x7fc00000);
    return sum;
}

/// A work-item's share of the sum of r (x) f.
typedef struct {
    float3 x, y, z;
} Virial;

INLINE Virial no_virial(void) {
    Virial virial;
    virial.x = virial.y = virial.z = make_float3(0.0f, 0.0f, 0.0f);
    return virial;
}

/// The forces of one interaction sum to zero, so `position` may count from any origin they share.
INLINE void add_to_virial(Virial* virial, float3 position, float3 force) {
    virial->x += position.x * force;
    virial->y += position.y * force;
    virial->z += position.z * force;
}

INLINE void team_add_vector(Team team, GLOBAL long* sums, int index, float3 value) {
    team_add_to_sum(team, sums, index, value.x);
    team_add_to_sum(team, sums, index + 1, value.y);
    team_add_to_sum(team, sums, index + 2, value.z);
}

/// Adds every member's share to the potential's sums.
INLINE void team_add_virial(Team team, GLOBAL long* sums, Virial virial) {
    team_add_vector(team, sums, SUM_VIRIAL, -0.5f * virial.x);
    team_add_vector(team, sums, SUM_VIRIAL + 3, -0.5f * virial.y);
    team_add_vector(team, sums, SUM_VIRIAL + 6, -0.5f * virial.z);
}

/// The first of the sums of two energy groups, in the order of Potential::group_pairs.
INLINE int group_pair_sums(int first, int second, int groups) {
    const int low = min(first, second);
    const int pair = low * groups - low * (low - 1) / 2 + max(first, second) - low;
    return SUM_GROUP_PAIRS + pair * SUMS_PER_GROUP_PAIR;
}
