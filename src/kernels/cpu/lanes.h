#pragma once

// Atoms, pairs or terms side by side, as many as a CPU's register holds: LANE_COUNT.

#if LANE_COUNT == 16
#include "kernels/cpu/sixteen_lanes.h"
#else
#include "kernels/cpu/eight_lanes.h"
#endif

typedef struct {
    Lanes x, y, z;
} Lanes3;

typedef struct {
    Lanes x, y, z, w;
} Lanes4;

/// Transposes each 4 x 4 block, within which shuffles are cheap.
INLINE Lanes4 transposed_by_fours(Lanes a, Lanes b, Lanes c, Lanes d) {
    const Lanes first_of_ab = mix_first_twos(a, b), last_of_ab = mix_last_twos(a, b);
    const Lanes first_of_cd = mix_first_twos(c, d), last_of_cd = mix_last_twos(c, d);
    const Lanes4 result = {
        join_first_twos(first_of_ab, first_of_cd), join_last_twos(first_of_ab, first_of_cd),
        join_first_twos(last_of_ab, last_of_cd), join_last_twos(last_of_ab, last_of_cd)};
    return result;
}

/// From a row for each lane.
INLINE Lanes4 into_lanes(const float4* rows) {
    return transposed_by_fours(every_fourth(rows), every_fourth(rows + 1), every_fourth(rows + 2),
                               every_fourth(rows + 3));
}

INLINE void out_of_lanes(Lanes3 values, Lanes w, float4* rows) {
    const Lanes4 fours = transposed_by_fours(values.x, values.y, values.z, w);
    set_every_fourth(rows, fours.x);
    set_every_fourth(rows + 1, fours.y);
    set_every_fourth(rows + 2, fours.z);
    set_every_fourth(rows + 3, fours.w);
}

/// The sums of x, y and z over the lanes. The fourth value means nothing.
INLINE float4 sums_of_lanes(Lanes3 values) {
    const Lanes4 fours = transposed_by_fours(values.x, values.y, values.z, values.z);
    return sum_of_fours((fours.x + fours.y) + (fours.z + fours.w));
}

INLINE float sum_of_lanes(Lanes values) {
    const float4 four = sum_of_fours(values);
    return (four.x + four.y) + (four.z + four.w);
}

INLINE void add_scaled(Lanes3* sum, Lanes factor, Lanes3 values) {
    sum->x += factor * values.x;
    sum->y += factor * values.y;
    sum->z += factor * values.z;
}

/// PoCL's own divides. The estimate has 12 bits or more, and a step of Newton's method the rest.
INLINE Lanes rsqrt_of_lanes(Lanes x) {
#ifdef estimate_rsqrt
    const Lanes y = estimate_rsqrt(x);
    return (x * y * y - 3.0f) * (-0.5f * y);
#else
    return rsqrt(x);
#endif
}

/// Of the bits that true_lanes() gives, which are not all zero.
INLINE int first_true_lane(uint bits) {
    return (int)popcount((bits & (0u - bits)) - 1);
}

typedef IntLanes __attribute__((aligned(4))) UnalignedInts;

/// The first `count` values, and `filler` in the lanes after them, whose memory is read too.
INLINE IntLanes load_ints(GLOBAL const uint* from, int count, int filler) {
    return LANE_NUMBERS < count ? *(GLOBAL const UnalignedInts*)from : filler;
}

/// Where each lane's row of four starts, counted in floats. Read from memory, an offset costs one
/// instruction; left to itself, the compiler takes three to get it out of a register.
typedef union {
    IntLanes all;
    volatile uint of_lane[LANE_COUNT];
} Offsets;

INLINE Lanes4 gather_rows(GLOBAL const float4* base, const Offsets* offsets) {
    float4 rows[LANE_COUNT];
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; ++lane)
        rows[lane] = *(GLOBAL const float4*)((GLOBAL const float*)base + offsets->of_lane[lane]);
    return into_lanes(rows);
}
