#pragma once

// The Lennard-Jones parameters of one atom with a partner in each lane.

#include "kernels/cpu/lanes.h"

#define VECTORS_OF_TYPES ((LJ_TYPES + LANE_COUNT - 1) / LANE_COUNT)

typedef struct {
    Lanes six_c6, twelve_c12;
} LennardJones;

#if defined(permute_lanes) && VECTORS_OF_TYPES <= 4
// With few types, a row of the table is a few registers, and a look-up shuffles them.

typedef struct {
    Lanes six_c6[LJ_TYPES][VECTORS_OF_TYPES], twelve_c12[LJ_TYPES][VECTORS_OF_TYPES];
} LennardJonesTable;

INLINE void load_table(LennardJonesTable* table, GLOBAL const float2* parameters) {
    NO_UNROLL
    for (int type = 0; type < LJ_TYPES; ++type) {
        NO_UNROLL
        for (int other = 0; other < LJ_TYPES; ++other, ++parameters) {
            ((float*)table->six_c6[type])[other] = parameters->x;
            ((float*)table->twelve_c12[type])[other] = parameters->y;
        }
    }
}

INLINE Lanes from_row(const Lanes* row, IntLanes types) {
    Lanes values = permute_lanes(row[0], types);
    UNROLL
    for (int vector = 1; vector < VECTORS_OF_TYPES; ++vector)
        values = types >= vector * LANE_COUNT ? permute_lanes(row[vector], types) : values;
    return values;
}

INLINE LennardJones look_up(const LennardJonesTable* table, int type, const Offsets* others) {
    const LennardJones found = {from_row(table->six_c6[type], others->all),
                                from_row(table->twelve_c12[type], others->all)};
    return found;
}

#else

typedef GLOBAL const float2* LennardJonesTable;

INLINE void load_table(LennardJonesTable* table, GLOBAL const float2* parameters) {
    *table = parameters;
}

INLINE LennardJones look_up(const LennardJonesTable* table, int type, const Offsets* others) {
    GLOBAL const float2* row = *table + type * LJ_TYPES;
    float4 of_two[LANE_COUNT];
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; lane += 2)
        of_two[lane] = (float4)(row[others->of_lane[lane]], row[others->of_lane[lane + 1]]);
    const Lanes first = every_fourth(of_two), last = every_fourth(of_two + 2);
    const LennardJones found = {evens_by_fours(first, last), odds_by_fours(first, last)};
    return found;
}

#endif
