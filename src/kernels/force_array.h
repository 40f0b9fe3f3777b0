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

INLINE Force in_fixed_point(float3 force) {
    const float size = fmax(fabs(force.x), fmax(fabs(force.y), fabs(force.z)));
    const float3 units =
        force * (size > LARGEST_FORCE ? LARGEST_FORCE / size : 1.0f) * (1.0f / FORCE_UNIT);
    const Force fixed = {(long)rint(units.x), (long)rint(units.y), (long)rint(units.z), 0};
    return fixed;
}

INLINE void add_force(GLOBAL Force* forces, int slot, float3 force) {
    const Force fixed = in_fixed_point(force);
    atomic_add_long(&forces[slot].x, fixed.x);
    atomic_add_long(&forces[slot].y, fixed.y);
    atomic_add_long(&forces[slot].z, fixed.z);
}

INLINE void accumulate(GLOBAL Force* sum, Force term) {
    sum->x += term.x;
    sum->y += term.y;
    sum->z += term.z;
}

INLINE Force to_force(float4 force) {
    return in_fixed_point(xyz(force));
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

INLINE void accumulate(GLOBAL Force* sum, Force term) {
    *sum += term;
}

INLINE Force to_force(float4 force) {
    return force;
}

INLINE float3 read_force(GLOBAL const Force* forces, int slot) {
    return xyz(forces[slot]);
}

INLINE void clear_force(GLOBAL Force* forces, int slot) {
    forces[slot] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
}

#endif

/// For a slot that nothing else adds to meanwhile. The fourth value of a force means nothing.
INLINE void add_force_alone(GLOBAL Force* forces, uint slot, float4 force) {
    accumulate(&forces[slot], to_force(force));
}

/// Whoever uses a force last leaves zero for the next step.
INLINE float3 take_force(GLOBAL Force* forces, int slot) {
    const float3 force = read_force(forces, slot);
    clear_force(forces, slot);
    return force;
}
