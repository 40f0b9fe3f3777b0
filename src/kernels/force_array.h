// The array that all force kernels add to. Integer sums do not depend on their order, so a
// deterministic run keeps it in fixed point.
#pragma once

#if DETERMINISTIC

typedef struct {
    long x, y, z, unused;
} __attribute__((aligned(16))) Force;

#define FORCE_UNIT (1.0f / 16777216.0f)

/// Larger contributions are cut to this, with their direction kept, so that 1024 of them cannot
/// overflow. It is far beyond any force that dynamics survives.
#define LARGEST_FORCE 5e8f

INLINE float3 in_force_units(float3 force) {
    const float size = fmax(fabs(force.x), fmax(fabs(force.y), fabs(force.z)));
    if (size > LARGEST_FORCE) force *= LARGEST_FORCE / size;
    return force * (1.0f / FORCE_UNIT);
}

INLINE Force in_fixed_point(float3 force) {
    const float3 units = in_force_units(force);
    const Force fixed = {(long)units.x, (long)units.y, (long)units.z, 0};
    return fixed;
}

INLINE void add_force(GLOBAL Force* forces, int slot, float3 force) {
    const Force fixed = in_fixed_point(force);
    atomic_add_long(&forces[slot].x, fixed.x);
    atomic_add_long(&forces[slot].y, fixed.y);
    atomic_add_long(&forces[slot].z, fixed.z);
}

/// Each member's three components and its slot.
typedef struct {
    int4 by_member[TEAM_SIZE];
} ForceRelay;

/// Every member adds one force. Neighbours take the components of the same one, so that its three
/// atomics reach memory as one: on an H100 the pairs of 23,536 atoms take 21 us, and 43 without.
INLINE void team_add_forces(LOCAL ForceRelay* relay, GLOBAL Force* forces, int slot, float3 force) {
    const float3 units = in_force_units(force);
    relay->by_member[team_lane()] =
        make_int4(as_int(units.x), as_int(units.y), as_int(units.z), slot);
    team_barrier();
    LOCAL const int* words = (LOCAL const int*)relay->by_member;
    UNROLL
    for (int round = 0; round < 4; ++round) {
        const uint word = round * TEAM_SIZE + team_lane(), axis = word % 4;
        const float component = as_float(words[word]);
        if (axis < 3 && component != 0.0f)
            atomic_add_long((GLOBAL long*)&forces[(uint)words[word | 3]] + axis, (long)component);
    }
    team_barrier();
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

typedef int ForceRelay;

/// Unlike its twin above, it needs no member but the caller.
INLINE void team_add_forces(LOCAL ForceRelay* relay, GLOBAL Force* forces, int slot, float3 force) {
    add_force(forces, slot, force);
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

/// Whoever uses a force last leaves zero for the next step. The test holds the store back until the
/// load has ended: an H200 takes twice as long over the two if they overlap.
INLINE float3 take_force(GLOBAL Force* forces, int slot) {
    const float3 force = read_force(forces, slot);
    if (force.x != 0.0f || force.y != 0.0f || force.z != 0.0f) clear_force(forces, slot);
    return force;
}
