#pragma once

// The part of the dialect that is the same on every backend. Follows the backend's prelude.

#include "kernels/dialect/atomics.h"
#include "kernels/dialect/teams.h"

typedef float real;
typedef float3 real3;
#define make_real3 make_float3
#define REAL(literal) ((float)(literal))

// Marks a kernel that may be one launch with its neighbours: see gpu/joint_launches.h.
#define JOINABLE

// Completes a value before what follows, where a compiler needs that to spare registers.
#ifndef finish_here
#define finish_here(variable)
#endif

// A uint that the compiler uses as it is, and does not fold into each of its uses.
#ifndef as_it_is
#define as_it_is(n) (n)
#endif

// Whether a few sums under an `if` cost less than selecting a zero for them.
#ifndef PREDICATES_SUMS
#define PREDICATES_SUMS 0
#endif

// Good to 1e-6 in absolute terms: the logarithm below one, and the others within half a turn.
#ifndef fast_log
#define fast_log log
#define fast_sin sin
#define fast_cos cos
#endif

INLINE float3 xyz(float4 v) {
    return make_float3(v.x, v.y, v.z);
}

INLINE float4 with_w(float3 v, float w) {
    return make_float4(v.x, v.y, v.z, w);
}
