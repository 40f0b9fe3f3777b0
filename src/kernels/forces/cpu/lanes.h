#pragma once

// Sixteen pairs side by side: a cluster's eight atoms with two partners. In fours, the lanes hold
// atoms 0-3 with the first partner and with the second, then atoms 4-7 likewise. A partner so stays
// in its own half of a 256-bit register, where shuffles are cheap.

typedef float16 Lanes;

typedef struct {
    Lanes x, y, z;
} Lanes3;

typedef int16 Condition;

#define real Lanes
#define real3 Lanes3
#define pair_rsqrt fast_rsqrt16
#define pair_quotient(above, below) ((above) / (below))
#include "kernels/forces/pair_interaction.h"
#undef real
#undef real3

#define LANE_ATOM_BITS ((int16)(1, 2, 4, 8, 1, 2, 4, 8, 16, 32, 64, 128, 16, 32, 64, 128))

/// From a value for each atom of the cluster, as seen by the first and by the second partner.
INLINE Lanes by_atom(float8 first, float8 second) {
    return (Lanes)(first.lo, second.lo, first.hi, second.hi);
}

INLINE Lanes by_partner(float first, float second) {
    return by_atom((float8)(first), (float8)(second));
}

// Two partners' positions and charges, or their forces, are a float8.

INLINE Lanes3 positions_by_partner(float8 partners) {
    const Lanes3 positions = {partners.s0000444400004444, partners.s1111555511115555,
                              partners.s2222666622226666};
    return positions;
}

INLINE Lanes charges_by_partner(float8 partners) {
    return partners.s3333777733337777;
}

INLINE float8 sum_over_partners(Lanes values) {
    return values.s012389ab + values.s4567cdef;
}

/// Each partner's sums of x, y and z. The fourth values mean nothing.
INLINE float8 sum_over_atoms(Lanes3 values) {
    const float8 z = values.z.lo + values.z.hi;
    const Lanes xy = (Lanes)(values.x.lo + values.x.hi, values.y.lo + values.y.hi);
    const Lanes halves = (Lanes)(xy.s08194c5d + xy.s2a3b6e7f, z + z.s10325476);
    return halves.s018945cd + halves.s23ab67ef;
}

INLINE float sum_of_eight(float8 values) {
    const float4 halves = values.lo + values.hi;
    return (halves.x + halves.y) + (halves.z + halves.w);
}

INLINE float sum_of_lanes(Lanes values) {
    return sum_of_eight(values.lo + values.hi);
}
