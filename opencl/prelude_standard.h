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

#if DEVICE_FLOAT_ATOMICS && defined(cl_ext_float_atomics) && defined(__opencl_c_atomic_scope_device)
#define native_add_float(sum, value)                                                             \
    atomic_fetch_add_explicit((volatile GLOBAL atomic_float*)(sum), value, memory_order_relaxed, \
                              memory_scope_device)
#endif

// PoCL's floor and rint take some twenty instructions, where the processor needs one.
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__SSE4_1__) && __clang_major__ >= 14
#undef floor
#undef rint
#define floor __builtin_elementwise_floor
#define rint __builtin_elementwise_roundeven
#endif

#if CPU_SHAPES
#include "opencl/prelude_cpu.h"
#endif
