#pragma once

// For the CPU's own kernels. On PoCL, an x86 processor's instructions stand in for plain OpenCL,
// which kernels/cpu/lanes.h has for whatever is not defined here.

#define NOT_INLINE static __attribute__((noinline))

#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__AVX__)
#define prefetch_line(address) __builtin_prefetch((const void*)(size_t)(address))
#define true_of_eight(condition) ((uint)__builtin_ia32_movmskps256(as_float8(condition)))
#if defined(__AVX512DQ__)
#define LANE_COUNT 16
#define true_lanes(condition) ((uint)__builtin_ia32_cvtd2mask512(condition))
#define estimate_rsqrt(x) __builtin_ia32_rsqrt14ps512_mask(x, x, 0xffff)
#define permute_lanes __builtin_ia32_permvarsf512
#define store_chosen_lanes(to, values, bits)                                                   \
    __builtin_ia32_storedqusi512_mask((int*)(size_t)(to),                                      \
                                      __builtin_ia32_compresssi512_mask(values, values, bits), \
                                      (1u << popcount(bits)) - 1)
#else
#define estimate_rsqrt __builtin_ia32_rsqrtps256
#if defined(__AVX2__)
#define permute_lanes __builtin_ia32_permvarsf256
#endif
#endif
#else
#define prefetch_line(address) prefetch(address, 1)
INLINE uint true_of_eight(int8 condition) {
    const int8 bits = condition & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 four = bits.lo | bits.hi;
    return (uint)(four.x | four.y | four.z | four.w);
}
#endif

#ifndef LANE_COUNT
#define LANE_COUNT 8
#define true_lanes true_of_eight
#endif

/// PoCL's own is a call that takes a quarter of the bonded terms' time. The polynomial is a minimax
/// fit to atan(t) / t in t^2, good to 2e-8 up to one.
INLINE float inline_atan2(float y, float x) {
    const bool is_steep = fabs(y) > fabs(x);
    const float larger = is_steep ? fabs(y) : fabs(x), smaller = is_steep ? fabs(x) : fabs(y);
    const float t = larger == 0.0f ? smaller : smaller / larger, t2 = t * t, t4 = t2 * t2;
    const float even =
        ((0.00292068604f * t4 + 0.0432118265f) * t4 + 0.106660035f) * t4 + 0.199937728f;
    const float odd =
        ((-0.016367905f * t4 - 0.0755221164f) * t4 - 0.142110551f) * t4 - 0.333331527f;
    const float in_octant = t + t * t2 * (odd + t2 * even);
    const float in_quadrant = is_steep ? M_PI_2_F - in_octant : in_octant;
    return copysign(as_int(x) < 0 ? M_PI_F - in_quadrant : in_quadrant, y);
}
#undef atan2
#define atan2 inline_atan2
