#pragma once

// AMD's wavefronts, through the builtins of its clang-based compiler.

#define fast_rsqrt __builtin_amdgcn_rsqf
#define fast_reciprocal __builtin_amdgcn_rcpf

// AMD's scheduler interleaves all rounds of an unrolled loop, and then holds all their values.
#define finish_here(variable) __asm__ volatile("" : "+v"(variable) : : "memory")

#if DEVICE_SUBGROUP_SIZE > 0
#if defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE != DEVICE_SUBGROUP_SIZE
#error "the compiler's wavefront is not the device's; run with --subgroup-size 0"
#endif

// Newer compilers lack that macro. Their optimiser knows the width, and drops this call if it fits.
#if !defined(__AMDGCN_WAVEFRONT_SIZE) && __clang_major__ >= 20 && defined(__OPTIMIZE__)
__attribute__((error("the wavefront is not the device's; run with --subgroup-size 0"))) void
wrong_wavefront(void);
#define CHECK_WAVEFRONT() \
    if (__builtin_amdgcn_wavefrontsize() != DEVICE_SUBGROUP_SIZE) wrong_wavefront()
#else
#define CHECK_WAVEFRONT()
#endif

INLINE void subgroup_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

INLINE int subgroup_shuffle(int n, int lane) {
    CHECK_WAVEFRONT();
    return __builtin_amdgcn_ds_bpermute(4 * lane, n);  // lanes are addressed in bytes
}

INLINE int subgroup_shuffle_xor(int n, int mask) {
    return subgroup_shuffle(n, (local_id() & (DEVICE_SUBGROUP_SIZE - 1)) ^ mask);
}

INLINE ulong subgroup_ballot(bool condition) {
    CHECK_WAVEFRONT();
    const int not_equal = 33;  // LLVM's number for the comparison
    return __builtin_amdgcn_uicmp((uint)condition, 0u, not_equal);
}
#endif

#if DEVICE_FLOAT_ATOMICS
#define native_add_float __builtin_amdgcn_global_atomic_fadd_f32
#endif
