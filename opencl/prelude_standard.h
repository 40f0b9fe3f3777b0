#pragma once

// Devices that need nothing beyond OpenCL and its extensions.

#define fast_rsqrt(x) rsqrt((float)(x))
#define fast_reciprocal(x) (1.0f / (x))

#if DEVICE_SUBGROUP_SIZE > 0
#if VENDOR_INTEL
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#define subgroup_shuffle(n, lane) intel_sub_group_shuffle(n, (uint)(lane))
#define subgroup_shuffle_xor(n, mask) intel_sub_group_shuffle_xor(n, (uint)(mask))
#else
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define subgroup_shuffle(n, lane) sub_group_shuffle(n, (uint)(lane))
#define subgroup_shuffle_xor(n, mask) sub_group_shuffle_xor(n, (uint)(mask))
#endif

#define subgroup_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE)

#if DEVICE_SUBGROUP_SIZE > 32
#define subgroup_ballot(vote) sub_group_reduce_add((ulong)(vote) << get_sub_group_local_id())
#else
#define subgroup_ballot(vote) sub_group_reduce_add((uint)(vote) << get_sub_group_local_id())
#endif
#endif

// PoCL's floor and rint take some twenty instructions, where the processor needs one.
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__SSE4_1__) && __clang_major__ >= 14
#undef floor
#undef rint
#define floor __builtin_elementwise_floor
#define rint __builtin_elementwise_roundeven
#endif

// For the CPU's own kernels: an estimate for sixteen values, a bit for each true lane, and a
// hint to the cache.
#if CPU_SHAPES
#define NOT_INLINE static __attribute__((noinline))
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__AVX__)
// PoCL's native functions divide. The instructions give 12 bits, and a step of Newton's method the
// rest.
INLINE float16 fast_rsqrt16(float16 x) {
    const float16 y = (float16)(__builtin_ia32_rsqrtps256(x.lo), __builtin_ia32_rsqrtps256(x.hi));
    return (x * y * y - 3.0f) * (-0.5f * y);
}
#define lane_bits(condition) ((uint)__builtin_ia32_movmskps256(as_float8(condition)))
#define prefetch_line(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define fast_rsqrt16 rsqrt
#define prefetch_line(address) prefetch(address, 1)
INLINE uint lane_bits(int8 condition) {
    const int8 bits = condition & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 four = bits.lo | bits.hi;
    return (uint)(four.x | four.y | four.z | four.w);
}
#endif
#endif
