// The array that all force kernels add to. Integer sums do not depend on their order, so a
// deterministic run keeps it in fixed point.
#pragma once

#if DETERMINISTIC

typedef struct {
    long x, y, z, unused;
} Force;

#define FORCE_UNIT (1.0f / 16777216.0f)

/// Larger contributions are cut to this, with their direction kept, so that 1024 of them cannot
/// overflow. It is far beyond any force that dynamics survives.
#define LARGEST_FORCE 5e8f

INLINE void add_force(GLOBAL Force* forces, int slot, float3 force) {
    const float size = fmax(fabs(force.x), fmax(fabs(force.y), fabs(force.z)));
    const float3 units =
        force * (size > LARGEST_FORCE ? LARGEST_FORCE / size : 1.0f) * (1.0f / FORCE_UNIT);
    atomic_add_long(&forces[slot].x, (long)rint(units.x));
    atomic_add_long(&forces[slot].y, (long)rint(units.y));
    atomic_add_long(&forces[slot].z, (long)rint(units.z));
}

INLINE float3 read_force(GLOBAL const Force* forces, int slot) {
    const Force sum = forces[slot];
    return make_float3((float)sum.x, (float)sum.y, (float)sum.z) * FORCE_UNIT;
}

INLINE void clear_force(GLOBAL Force* forces, int slot) {
    const Force zero = {0, 0, 0, 0};
    forces[slot] = zero;
}

#else

typedef float4 Force;

INLINE void add_force(GLOBAL Force* forces, int slot, float3 force) {
    atomic_add_float3(&forces[slot], force);
}

INLINE float3 read_force(GLOBAL const Force* forces, int slot) {
    return xyz(forces[slot]);
}

INLINE void clear_force(GLOBAL Force* forces, int slot) {
    forces[slot] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
}

#endif

/// Whoever uses a force last leaves zero for the next step.
INLINE float3 take_force(GLOBAL Force* forces, int slot) {
    const float3 force = read_force(forces, slot);
    clear_force(forces, slot);
    return force;
}
