#pragma once

// The part of lanes.h for 512-bit registers. Only clang gets here, so its shuffles may be used.

typedef float16 Lanes;
typedef int16 IntLanes;
#define as_int_lanes as_int16
#define LANE_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

#define IN_EACH_QUARTER(a, b, c, d)                                                             \
    a, b, c, d, a + 4, b + 4, c + 4, d + 4, a + 8, b + 8, c + 8, d + 8, a + 12, b + 12, c + 12, \
        d + 12

/// The same shuffle in each group of four lanes. `one` is numbered from 0, and `other` from 16.
#define PICK(one, other, ...) __builtin_shufflevector(one, other, IN_EACH_QUARTER(__VA_ARGS__))
#define mix_first_twos(one, other) PICK(one, other, 0, 16, 1, 17)
#define mix_last_twos(one, other) PICK(one, other, 2, 18, 3, 19)
#define join_first_twos(one, other) PICK(one, other, 0, 1, 16, 17)
#define join_last_twos(one, other) PICK(one, other, 2, 3, 18, 19)
#define evens_by_fours(one, other) PICK(one, other, 0, 2, 16, 18)
#define odds_by_fours(one, other) PICK(one, other, 1, 3, 17, 19)

INLINE Lanes every_fourth(const float4* rows) {
    return (Lanes)(rows[0], rows[4], rows[8], rows[12]);
}

INLINE void set_every_fourth(float4* rows, Lanes values) {
    rows[0] = values.s0123;
    rows[4] = values.s4567;
    rows[8] = values.s89ab;
    rows[12] = values.scdef;
}

INLINE float4 sum_of_fours(Lanes values) {
    const float8 halves = values.lo + values.hi;
    return halves.lo + halves.hi;
}
