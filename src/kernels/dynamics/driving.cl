// The box's move in a deformation, and the fit of the streaming. Constant: SLOTS_PER_ITEM.
#include "kernels/dynamics/driving.h"
#include "kernels/dynamics/list_guard.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// A step's move is often a few of a float's last places, so rounding it would change the rate.
/// This takes whole last places of `edge`, and the step's number tells what fraction is owed.
INLINE float move_in_step(long move, long step, float edge) {
    const int exponent = (as_int(edge) >> 23) - 127 - 23;
    const int bits = BOX_MOVE_BITS + min(exponent, 0);
    const long owed = (long)((ulong)move * (ulong)step & (((ulong)1 << bits) - 1));
    return (float)((owed + move) >> bits) * as_float((127 + bits - BOX_MOVE_BITS) << 23);
}

KERNEL(1)
void move_box(GLOBAL const DrivingParameters* driving, GLOBAL Streaming* streaming,
              GLOBAL DeviceBox* box, GLOBAL Status* status, int step_offset) {
    if (is_halted(status)) return;
    const Triangle old_box = box_triangle(box);
    Triangle new_box;
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) {
        const float edge = old_box.at[i <= ZZ ? i : i == ZY ? YY : XX];
        new_box.at[i] =
            old_box.at[i] + move_in_step(driving->box_moves[i], status->step + step_offset, edge);
        if (i <= ZZ) watch_edge(status, i, new_box.at[i]);
    }
    store_triangle(streaming->last_box, old_box);
    store_box_triangle(box, new_box);
}

KERNEL(TEAM_GROUP(128))
void sum_streaming(GLOBAL const float4* RESTRICT positions,
                   GLOBAL const float4* RESTRICT velocities, GLOBAL const DeviceBox* RESTRICT box,
                   GLOBAL long* sums, int owned_slots) {
    DECLARE_TEAM(team);
    const int team_start = team_id() * TEAM_SIZE * SLOTS_PER_ITEM;
    const int end = min(team_start + TEAM_SIZE * SLOTS_PER_ITEM, owned_slots);
    float mass = 0.0f, cosine_momentum = 0.0f;
    float3 momentum = make_float3(0.0f, 0.0f, 0.0f);
    for (int slot = team_start + team_lane(); slot < end; slot += TEAM_SIZE) {
        const float4 velocity = velocities[slot];
        if (velocity.w == 0.0f) continue;
        mass += 1.0f / velocity.w;
        momentum += xyz(velocity) / velocity.w;
        cosine_momentum += cosine_profile(positions[slot].z, box->c.z) * velocity.x / velocity.w;
    }
    team_add_to_sum(team, sums, SUM_MASS, mass);
    team_add_vector(team, sums, SUM_MOMENTUM, momentum);
    team_add_to_sum(team, sums, SUM_COSINE_MOMENTUM, cosine_momentum);
}

KERNEL(1)
void fit_streaming(GLOBAL long* sums, GLOBAL Streaming* streaming) {
    float totals[STREAMING_SUMS];
    NO_UNROLL
    for (int i = 0; i < STREAMING_SUMS; ++i) totals[i] = take_sum(sums, i).x;
    const float* momentum = totals + SUM_MOMENTUM;
    streaming->mean =
        with_w(make_float3(momentum[0], momentum[1], momentum[2]) / totals[SUM_MASS], 0.0f);
    streaming->cosine_amplitude = 2.0f * totals[SUM_COSINE_MOMENTUM] / totals[SUM_MASS];
}
