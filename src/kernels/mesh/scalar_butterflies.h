#pragma once

// Butterflies as a GPU runs them: one to a work-item.

typedef float2 Complex;

INLINE float2 complex_zero(void) {
    return make_float2(0.0f, 0.0f);
}

INLINE float2 times_minus_i(float2 a) {
    return make_float2(a.y, -a.x);
}

INLINE float2 complex_product(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

#include "kernels/mesh/butterflies.h"

INLINE void read_local(float2* v, Stage stage, LOCAL const float2* from, int step) {
    UNROLL_RADIX
    for (int i = 0; i < stage.radix; ++i) v[i] = from[i * step];
}

INLINE void write_local(const float2* v, Stage stage, LOCAL float2* to, int step) {
    UNROLL_RADIX
    for (int i = 0; i < stage.radix; ++i) to[i * step] = v[i];
}

INLINE void read_global(float2* v, Stage stage, GLOBAL const float2* from, int step) {
    UNROLL_RADIX
    for (int i = 0; i < stage.radix; ++i) v[i] = from[i * step];
}

INLINE void write_global(const float2* v, Stage stage, GLOBAL float2* to, int step) {
    UNROLL_RADIX
    for (int i = 0; i < stage.radix; ++i) to[i * step] = v[i];
}
