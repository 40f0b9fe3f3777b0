#pragma once

// Atomic sums: the prelude's native instruction where it defines one, or else 32-bit integer
// atomics, which every device has.

INLINE void atomic_add_float(GLOBAL float* sum, float value) {
#ifdef native_add_float
    native_add_float(sum, value);
#else
    // Bits are compared, not values, so that a NaN cannot keep the loop going.
    // The first read is only a guess, but a race checker cannot know that.
    int seen = DEVICE_CHECKS_RACES ? 0 : *(volatile GLOBAL int*)sum;
    int expected;
    do {
        expected = seen;
        seen = atomic_cas_int((GLOBAL int*)sum, expected, as_int(as_float(expected) + value));
    } while (seen != expected);
#endif
}

INLINE void atomic_add_float3(GLOBAL float4* sum, float3 value) {
#ifdef native_add_float4
    native_add_float4(sum, make_float4(value.x, value.y, value.z, 0.0f));
#else
    atomic_add_float((GLOBAL float*)sum, value.x);
    atomic_add_float((GLOBAL float*)sum + 1, value.y);
    atomic_add_float((GLOBAL float*)sum + 2, value.z);
#endif
}

INLINE void atomic_add_float4(GLOBAL float4* sum, float4 value) {
#ifdef native_add_float4
    native_add_float4(sum, value);
#else
    atomic_add_float3(sum, make_float3(value.x, value.y, value.z));
    atomic_add_float((GLOBAL float*)sum + 3, value.w);
#endif
}

// The sum is only whole once the kernel has ended.
INLINE void atomic_add_long(GLOBAL long* sum, long value) {
#ifdef native_add_long
    native_add_long(sum, value);
#else
    GLOBAL int* words = (GLOBAL int*)sum;  // the low one first
    const uint low = (uint)value;
    const uint before = (uint)atomic_add_int(words, (int)low);
    const uint high = (uint)((ulong)value >> 32) + (before + low < before ? 1u : 0u);
    if (high != 0) atomic_add_int(words + 1, (int)high);
#endif
}
