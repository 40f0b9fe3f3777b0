#pragma once

// The part of lanes.h for narrower registers.

typedef float8 Lanes;
typedef int8 IntLanes;
#define as_int_lanes as_int8
#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

#define mix_first_twos(one, other) ((float16)(one, other)).s08194c5d
#define mix_last_twos(one, other) ((float16)(one, other)).s2a3b6e7f
#define join_first_twos(one, other) ((float16)(one, other)).s018945cd
#define join_last_twos(one, other) ((float16)(one, other)).s23ab67ef
#define evens_by_fours(one, other) ((float16)(one, other)).s028a46ce
#define odds_by_fours(one, other) ((float16)(one, other)).s139b57df

INLINE Lanes every_fourth(const float4* rows) {
    return (Lanes)(rows[0], rows[4]);
}

INLINE void set_every_fourth(float4* rows, Lanes values) {
    rows[0] = values.lo;
    rows[4] = values.hi;
}

INLINE float4 sum_of_fours(Lanes values) {
    return values.lo + values.hi;
}
