#pragma once

// NVIDIA's hardware estimates, for both of its compilers.

INLINE float fast_rsqrt(float x) {
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// On an H200 that takes 3% off the pair kernel without charges. AMD's would need 40 more registers.
#define PREDICATES_SUMS 1

// With a moving pointer to the entries, that spares the pair kernel 2 to 3% of its instructions.
#define as_it_is ptx_as_it_is
INLINE uint ptx_as_it_is(uint n) {
    asm("" : "+r"(n));
    return n;
}

#define fast_log ptx_log
INLINE float ptx_log(float x) {
    float result;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return 0.69314718f * result;
}

#define fast_sin ptx_sin
INLINE float ptx_sin(float x) {
    float result;
    asm("sin.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

#define fast_cos ptx_cos
INLINE float ptx_cos(float x) {
    float result;
    asm("cos.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

INLINE float fast_reciprocal(float x) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}
