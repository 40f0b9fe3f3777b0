// The per-atom work of minimisation. The velocity buffer holds the last displacement, which so
// follows its atom through sorts and between ranks. w is 1, or 0 for an atom that is not moved.
#include "kernels/dynamics/records.h"
#include "kernels/force_array.h"
#include "kernels/formulas/driving.h"
#include "kernels/layout.h"
#include "kernels/sums.h"

INLINE float unit_weight(float4 velocity) {
    return velocity.w > 0.0f ? 1.0f : 0.0f;
}

/// A vector's length as integer bits, safe even where its square overflows a float.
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
                  GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL float4* RESTRICT pulls,
                  int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const float weight = unit_weight(velocities[slot]);
    const float3 force = free_part(take_force(forces, slot), atom_info[slot].frozen_axes);
    pulls[slot] = with_w(weight > 0.0f ? force : make_float3(0.0f, 0.0f, 0.0f), weight);
}

/// Sums force norms. `earlier_pulls` has the previous forces by atom, with their displacement's
/// number in w; `displacement` is zero without it. Atoms that have since migrated here are left out
/// of the product with those forces, which only steers the search.
KERNEL(TEAM_GROUP(128))
void evaluate(GLOBAL const float4* RESTRICT pulls, GLOBAL const float4* RESTRICT velocities,
              GLOBAL const float4* RESTRICT earlier_pulls,
              GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL long* sums,
              GLOBAL Extremes* extremes, int owned_slots, int displacement) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    float3 pull = make_float3(0.0f, 0.0f, 0.0f);
    float3 last_displacement = pull;
    float3 earlier_pull = pull;
    if (slot < owned_slots && pulls[slot].w > 0.0f) {
        pull = xyz(pulls[slot]);
        last_displacement = xyz(velocities[slot]);
        if (displacement > 0 && earlier_pulls[atom_info[slot].atom].w == (float)displacement) {
            earlier_pull = xyz(earlier_pulls[atom_info[slot].atom]);
        }
    }
    team_add_to_sum(team, sums, SUM_FORCE_SQUARED, dot(pull, pull));
    team_add_to_sum(team, sums, SUM_ALONG_DISPLACEMENT, dot(pull, last_displacement));
    team_add_to_sum(team, sums, SUM_ALONG_EARLIER_FORCE, dot(pull, earlier_pull));
    team_raise(team, &extremes->force_bits, length_bits(pull));
    team_raise(team, &extremes->displacement_bits, length_bits(last_displacement));
}

KERNEL(128)
void find_strongest(GLOBAL const float4* RESTRICT pulls, GLOBAL const AtomInfo* RESTRICT atom_info,
                    GLOBAL Extremes* extremes, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots || pulls[slot].w == 0.0f) return;
    const int rounding = 4;  // this kernel may round a length differently
    if (length_bits(xyz(pulls[slot])) >= extremes->force_bits - rounding) {
        atomic_min_int(&extremes->atom, atom_info[slot].atom);
    }
}

/// Undoes the last displacement if asked, and writes the next to `velocities` and `planned`.
KERNEL(128)
void plan_displacement(GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                       GLOBAL const float4* RESTRICT pulls, GLOBAL float4* RESTRICT earlier_pulls,
                       GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL float4* RESTRICT planned,
                       int owned_slots, int retreats, float force_weight, float displacement_weight,
                       int displacement) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const float4 last = velocities[slot];
    float3 next = make_float3(0.0f, 0.0f, 0.0f);
    if (last.w > 0.0f) {
        if (retreats) positions[slot] = with_w(xyz(positions[slot]) - xyz(last), positions[slot].w);
        if (displacement_weight != 0.0f) next = displacement_weight * xyz(last);
        if (force_weight != 0.0f) next += force_weight * xyz(pulls[slot]);
        if (force_weight != 0.0f && displacement > 0) {
            earlier_pulls[atom_info[slot].atom] = with_w(xyz(pulls[slot]), (float)displacement);
        }
    }
    velocities[slot] = with_w(next, last.w);
    planned[slot] = with_w(next, unit_weight(last));
}

KERNEL(128)
void take_displacement(GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                       GLOBAL const float4* RESTRICT planned, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    positions[slot] = with_w(xyz(positions[slot]) + xyz(planned[slot]), positions[slot].w);
    velocities[slot] = with_w(xyz(planned[slot]), velocities[slot].w);
}
