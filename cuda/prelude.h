#pragma once

// The kernel dialect in CUDA C++, as NVRTC compiles it with --device-as-default-execution-space.

#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT const
#define RESTRICT __restrict__
#define INLINE static __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define KERNEL(size) extern "C" __global__ __launch_bounds__(size)
#define KERNEL_RESIDENT(size, groups) extern "C" __global__ __launch_bounds__(size, groups)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu

#define global_id() ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define global_size() ((int)(gridDim.x * blockDim.x))
#define local_id() ((int)threadIdx.x)
#define group_id() ((int)blockIdx.x)
#define group_count() ((int)gridDim.x)
#define group_barrier() __syncthreads()
#define system_fence() __threadfence_system()

#include "cuda/prelude_mathematics.h"
#include "cuda/prelude_ptx.h"

// A kernel may be launched while the one before it ends, and begins with this. Its result keeps the
// compiler from moving loads ahead of the wait.
INLINE bool await_earlier_kernel() {
    int is_ready = 1;
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : "+r"(is_ready) : : "memory");
#endif
    return is_ready != 0;
}

#define WHOLE_WARP 0xffffffffu
#define subgroup_barrier() __syncwarp()
#define subgroup_shuffle(n, lane) __shfl_sync(WHOLE_WARP, n, lane)
#define subgroup_shuffle_xor(n, mask) __shfl_xor_sync(WHOLE_WARP, n, mask)
#define subgroup_ballot(condition) __ballot_sync(WHOLE_WARP, condition)

#define atomic_add_int atomicAdd
#define atomic_min_int atomicMin
#define atomic_max_int atomicMax
#define atomic_or_int atomicOr
#define atomic_cas_int atomicCAS
#define local_atomic_add_int atomicAdd

#if DEVICE_INT64_ATOMICS
#define native_add_long(sum, value) \
    atomicAdd((unsigned long long*)(sum), (unsigned long long)(value))
#endif

#if DEVICE_FLOAT_ATOMICS
#define native_add_float atomicAdd
#endif

#if DEVICE_FLOAT_ATOMICS && __CUDA_ARCH__ >= 900
#define native_add_float4 ptx_add_float4
INLINE void ptx_add_float4(float4* sum, float4 value) {
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(__cvta_generic_to_global(sum)), "f"(value.x), "f"(value.y), "f"(value.z),
                   "f"(value.w)
                 : "memory");
}
#endif
