// The per-atom work of minimisation. The last stride lies in place of the velocities, and so
// follows its atom through sorts and between ranks. Every w is one, or zero for an atom that stays.
#include "kernels/dynamics/records.h"
#include "kernels/force_array.h"
#include "kernels/layout.h"
#include "kernels/sums.h"

INLINE float unit_weight(float4 velocity) {
    return velocity.w > 0.0f ? 1.0f : 0.0f;
}

/// The bits of a length, even where its square is beyond a float.
INLINE int length_bits(float3 vector) {
    const float shrink = fabs(vector.x) + fabs(vector.y) + fabs(vector.z) > 1e15f ? 1e-20f : 1.0f;
    return as_int(length(shrink * vector) / shrink) & 0x7fffffff;
}

INLINE void team_raise(Team team, GLOBAL int* highest, int value) {
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2) {
        value = max(value, team_shuffle_xor_int(team, value, mask));
    }
    if (team_lane() == 0) atomic_max_int(highest, value);
}

KERNEL(128)
void gather_pulls(GLOBAL Force* RESTRICT forces, GLOBAL const float4* RESTRICT velocities,
                  GLOBAL float4* RESTRICT pulls, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const float weight = unit_weight(velocities[slot]);
    const float3 force = take_force(forces, slot);
    pulls[slot] = with_w(weight > 0.0f ? force : make_float3(0.0f, 0.0f, 0.0f), weight);
}

/// `earlier_pulls` is by atom, with the number of its stride in w; without it `stride` is zero. An
/// atom that has since come from another rank is left out of that one sum, which only steers.
KERNEL(TEAM_GROUP(128))
void survey(GLOBAL const float4* RESTRICT pulls, GLOBAL const float4* RESTRICT velocities,
            GLOBAL const float4* RESTRICT earlier_pulls, GLOBAL const Identity* RESTRICT identities,
            GLOBAL long* sums, GLOBAL Extremes* extremes, int owned_slots, int stride) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    float3 pull = make_float3(0.0f, 0.0f, 0.0f);
    float3 last_stride = pull;
    float3 earlier_pull = pull;
    if (slot < owned_slots && pulls[slot].w > 0.0f) {
        pull = xyz(pulls[slot]);
        last_stride = xyz(velocities[slot]);
        if (stride > 0 && earlier_pulls[identities[slot].atom].w == (float)stride) {
            earlier_pull = xyz(earlier_pulls[identities[slot].atom]);
        }
    }
    team_add_to_sum(team, sums, SUM_FORCE_SQUARED, dot(pull, pull));
    team_add_to_sum(team, sums, SUM_ALONG_STRIDE, dot(pull, last_stride));
    team_add_to_sum(team, sums, SUM_ALONG_EARLIER_FORCE, dot(pull, earlier_pull));
    team_raise(team, &extremes->force_bits, length_bits(pull));
    team_raise(team, &extremes->stride_bits, length_bits(last_stride));
}

KERNEL(128)
void find_strongest(GLOBAL const float4* RESTRICT pulls, GLOBAL const Identity* RESTRICT identities,
                    GLOBAL Extremes* extremes, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots || pulls[slot].w == 0.0f) return;
    const int rounding = 4;  // this kernel may round a length differently
    if (length_bits(xyz(pulls[slot])) >= extremes->force_bits - rounding) {
        atomic_min_int(&extremes->atom, identities[slot].atom);
    }
}

/// Takes the last stride back if asked, and leaves the next in `velocities` and `planned`.
KERNEL(128)
void plan_stride(GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                 GLOBAL const float4* RESTRICT pulls, GLOBAL float4* RESTRICT earlier_pulls,
                 GLOBAL const Identity* RESTRICT identities, GLOBAL float4* RESTRICT planned,
                 int owned_slots, int retreats, float force_weight, float stride_weight,
                 int stride) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const float4 last = velocities[slot];
    float3 next = make_float3(0.0f, 0.0f, 0.0f);
    if (last.w > 0.0f) {
        if (retreats) positions[slot] = with_w(xyz(positions[slot]) - xyz(last), positions[slot].w);
        if (stride_weight != 0.0f) next = stride_weight * xyz(last);
        if (force_weight != 0.0f) next += force_weight * xyz(pulls[slot]);
        if (force_weight != 0.0f && stride > 0) {
            earlier_pulls[identities[slot].atom] = with_w(xyz(pulls[slot]), (float)stride);
        }
    }
    velocities[slot] = with_w(next, last.w);
    planned[slot] = with_w(next, unit_weight(last));
}

KERNEL(128)
void take_stride(GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                 GLOBAL const float4* RESTRICT planned, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    positions[slot] = with_w(xyz(positions[slot]) + xyz(planned[slot]), positions[slot].w);
    velocities[slot] = with_w(xyz(planned[slot]), velocities[slot].w);
}
