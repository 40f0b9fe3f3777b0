#pragma once

// NVIDIA's OpenCL has no extension for sub-groups or float atomics, but it takes inline PTX.

#include "cuda/prelude_ptx.h"

INLINE void subgroup_barrier() {
    asm volatile("bar.warp.sync 0xffffffff;" : : : "memory");
}

INLINE int subgroup_shuffle(int n, int lane) {
    int result;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
                 : "=r"(result)
                 : "r"(n), "r"(lane));
    return result;
}

INLINE int subgroup_shuffle_xor(int n, int mask) {
    int result;
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                 : "=r"(result)
                 : "r"(n), "r"(mask));
    return result;
}

INLINE uint subgroup_ballot(bool condition) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((int)condition));
    return votes;
}

#if DEVICE_FLOAT_ATOMICS
#define native_add_float ptx_add_float
INLINE void ptx_add_float(GLOBAL float* sum, float value) {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(sum), "f"(value) : "memory");
}
#endif

#if DEVICE_FLOAT_ATOMICS && DEVICE_VECTOR_ATOMICS
#define native_add_float4 ptx_add_float4
INLINE void ptx_add_float4(GLOBAL float4* sum, float4 value) {
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(sum), "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w)
                 : "memory");
}
#endif
