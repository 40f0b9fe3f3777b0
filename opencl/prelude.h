#pragma once

// The kernel dialect in OpenCL C 1.2. The host sets one VENDOR_ macro, from the device's
// extensions.

#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define RESTRICT restrict
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#if DEVICE_CHECKS_RACES
#define INLINE static  // Oclgrind cannot run what inlining makes of some functions
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#if VENDOR_INTEL && DEVICE_SUBGROUP_SIZE > 0
#define SUBGROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(DEVICE_SUBGROUP_SIZE)))
#else
#define SUBGROUP_ATTRIBUTE
#endif
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) SUBGROUP_ATTRIBUTE

#if VENDOR_NVIDIA
// OpenCL C cannot say this to NVIDIA's compiler, so an empty kernel carries the number into the
// PTX, where the host moves it to the kernel that follows.
#define NAME_MARKER(number) resident_marker_##number
#define MARKER(number) NAME_MARKER(number)
#define KERNEL_RESIDENT(size, groups) \
    KERNEL(groups)                    \
    void MARKER(__COUNTER__)() {}     \
    KERNEL(size)
#else
#define KERNEL_RESIDENT(size, groups) KERNEL(size)
#endif

#define global_id() ((int)get_global_id(0))
#define global_size() ((int)get_global_size(0))
#define local_id() ((int)get_local_id(0))
#define group_id() ((int)get_group_id(0))
#define group_count() ((int)get_num_groups(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define system_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)

#define make_float2(x, y) ((float2)((float)(x), (float)(y)))
#define make_float3(x, y, z) ((float3)((float)(x), (float)(y), (float)(z)))
#define make_float4(x, y, z, w) ((float4)((float)(x), (float)(y), (float)(z), (float)(w)))
#define make_int2(x, y) ((int2)((int)(x), (int)(y)))
#define make_int3(x, y, z) ((int3)((int)(x), (int)(y), (int)(z)))
#define make_int4(x, y, z, w) ((int4)((int)(x), (int)(y), (int)(z), (int)(w)))

// OpenCL's own is unsigned, unlike C's.
#undef abs
#define abs(n) max((n), -(n))

// OpenCL's own guards against overflow, with three divisions on NVIDIA.
#undef length
#define length(v) sqrt(dot(v, v))

#define atomic_add_int atomic_add
#define atomic_min_int atomic_min
#define atomic_max_int atomic_max
#define atomic_or_int atomic_or
#define atomic_cas_int atomic_cmpxchg
#define local_atomic_add_int atomic_add

#if DEVICE_INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define native_add_long atom_add
#endif

#if VENDOR_NVIDIA
#include "opencl/prelude_nvidia.h"
#elif VENDOR_AMD
#include "opencl/prelude_amd.h"
#else
#include "opencl/prelude_standard.h"
#endif
