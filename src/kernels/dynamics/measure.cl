// Sums over the velocities, for samples, thermostats, barostats and motion removal.
// Constant: SLOTS_PER_ITEM.
#include "kernels/dynamics/packing.h"
#include "kernels/dynamics/records.h"
#include "kernels/formulas/motion.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// The slots of a work-item: from `first` to `end`, a team's width apart.
typedef struct {
    GLOBAL const float4* velocities;
    GLOBAL const AtomInfo* atom_info;
    int first, end;
} Share;

INLINE float mass_of(float4 velocity) {
    return velocity.w > 0.0f ? 1.0f / velocity.w : 0.0f;
}

INLINE Triangle kinetic_tensor(Share share, int bath, int baths) {
    Triangle tensor = zero_triangle();
    for (int slot = share.first; slot < share.end; slot += TEAM_SIZE) {
        if (baths > 1 && share.atom_info[slot].thermostat_group != bath) continue;
        const float4 velocity = share.velocities[slot];
        add_outer_product(&tensor, xyz(velocity), 0.5f * mass_of(velocity) * xyz(velocity));
    }
    return tensor;
}

INLINE MotionSums motion_of(Share share, int com_group, GLOBAL const float4* positions,
                            Triangle box, bool with_rotation) {
    MotionSums sums = no_motion();
    for (int slot = share.first; slot < share.end; slot += TEAM_SIZE) {
        const float4 velocity = share.velocities[slot];
        if (velocity.w == 0.0f || share.atom_info[slot].motion_group != com_group) continue;
        add_translation(&sums, mass_of(velocity), xyz(velocity));
        if (with_rotation) {
            add_rotation(&sums, mass_of(velocity), from_box_centre(xyz(positions[slot]), box),
                         xyz(velocity));
        }
    }
    return sums;
}

/// A team's shares of up to SUMS_PER_BODY consecutive sums.
INLINE void team_add_values(Team team, GLOBAL long* sums, int first, const float* values,
                            int count) {
    NO_UNROLL
    for (int i = 0; i < count; ++i) team_add_to_sum(team, sums, first + i, values[i]);
}

/// Adds `sample_weight` times the kinetic energies to those of the sample, and what `workload`
/// need.
KERNEL(TEAM_GROUP(128))
void measure(GLOBAL const float4* RESTRICT positions, GLOBAL const float4* RESTRICT velocities,
             GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const DeviceBox* RESTRICT box,
             GLOBAL const Status* RESTRICT status, GLOBAL long* sums, int owned_slots, int baths,
             int com_groups, int with_rotation, float sample_weight, int workload) {
    DECLARE_TEAM(team);
    const int team_start = team_id() * TEAM_SIZE * SLOTS_PER_ITEM;
    const int end =
        is_halted(status) ? 0 : min(team_start + TEAM_SIZE * SLOTS_PER_ITEM, owned_slots);
    const Share share = {velocities, atom_info, team_start + team_lane(), end};

    Triangle sampled = zero_triangle();
    for (int bath = 0; bath < baths; ++bath) {
        const Triangle tensor = kinetic_tensor(share, bath, baths);
        add_triangle(&sampled, sample_weight, tensor);
        const float energy = team_sum(team, triangle_trace(tensor));
        if (team_lane() == 0) {
            const int first = SUM_BATHS + bath * SUMS_PER_BATH;
            add_to_sum(sums, first + BATH_SAMPLED, sample_weight * energy);
            if (workload & WORKLOAD_THERMOSTAT) add_to_sum(sums, first + BATH_PRESENT, energy);
        }
    }
    team_add_values(team, sums, SUM_KINETIC, sampled.at, TRIANGLE_SIZE);

    const int measured_com_groups = workload & WORKLOAD_MOTION_REMOVAL ? com_groups : 0;
    for (int com_group = 0; com_group < measured_com_groups; ++com_group) {
        float values[SUMS_PER_COM_GROUP];
        MotionSums motion =
            motion_of(share, com_group, positions, box_triangle(box), with_rotation);
        if (!is_periodic_in_z(load_cell(box))) motion.momentum.z = 0.0f;  // walls hold it in check
        store_motion(motion, values);
        team_add_values(team, sums,
                        SUM_BATHS + baths * SUMS_PER_BATH + com_group * SUMS_PER_COM_GROUP, values,
                        with_rotation ? SUMS_PER_COM_GROUP : COM_FIRST_MOMENT);
    }
}
