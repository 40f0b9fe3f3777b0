#pragma once

// Transforms of four lines at once, in OpenCL's vectors and in private memory.

typedef float8 Complex;  // real and imaginary parts alternate
#define LANES 4

INLINE Complex complex_zero(void) {
    return (float8)(0.0f);
}

INLINE Complex conjugate(Complex a) {
    return a * (float8)(1.0f, -1.0f, 1.0f, -1.0f, 1.0f, -1.0f, 1.0f, -1.0f);
}

INLINE Complex times_minus_i(Complex a) {
    return conjugate(a.s10325476);
}

INLINE Complex complex_product(Complex a, float2 b) {
    return b.x * a - conjugate((float8)(b.y)) * a.s10325476;
}

#include "kernels/mesh/butterflies.h"

INLINE void run_stage(Complex* line, Stage stage, bool forward, GLOBAL const float2* twiddles) {
    if (stage.radix == 1) return;
    NO_UNROLL
    for (int butterfly = 0; butterfly < butterflies_in(stage); ++butterfly) {
        Complex* points = line + first_point(stage, butterfly);
        Complex v[LARGEST_RADIX];
        UNROLL_RADIX
        for (int i = 0; i < stage.radix; ++i) v[i] = points[i * stride_of(stage)];
        run_butterfly(v, stage, butterfly, forward, twiddles);
        UNROLL_RADIX
        for (int i = 0; i < stage.radix; ++i) points[i * stride_of(stage)] = v[i];
    }
}

INLINE void transform_line(Complex* line, Stage first, Stage middle, Stage last, bool forward,
                           GLOBAL const float2* twiddles) {
    run_stage(line, forward ? first : last, forward, twiddles);
    run_stage(line, middle, forward, twiddles);
    run_stage(line, forward ? last : first, forward, twiddles);
}

INLINE void read_line(Complex* line, int length, GLOBAL const Complex* from, int step) {
    for (int i = 0; i < length; ++i) line[i] = from[i * step];
}

INLINE void write_line(const Complex* line, int length, GLOBAL Complex* to, int step) {
    for (int i = 0; i < length; ++i) to[i * step] = line[i];
}

/// Exchanges the rows and columns of 4 x 4 complex numbers.
INLINE void transpose_pairs(Complex* v) {
    const float8 a = (float8)(v[0].s01, v[1].s01, v[0].s45, v[1].s45);
    const float8 b = (float8)(v[0].s23, v[1].s23, v[0].s67, v[1].s67);
    const float8 c = (float8)(v[2].s01, v[3].s01, v[2].s45, v[3].s45);
    const float8 d = (float8)(v[2].s23, v[3].s23, v[2].s67, v[3].s67);
    v[0] = (float8)(a.lo, c.lo);
    v[1] = (float8)(b.lo, d.lo);
    v[2] = (float8)(a.hi, c.hi);
    v[3] = (float8)(b.hi, d.hi);
}
