// Sums over the velocities, for samples, thermostats, barostats and motion removal.
// Constants: SLOTS_PER_ITEM, HAS_FROZEN, HAS_COSINE and HAS_FLOW.
#include "kernels/dynamics/driving.h"
#include "kernels/dynamics/perturbation.h"
#include "kernels/dynamics/records.h"
#include "kernels/formulas/motion.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// The slots of a work-item: from `first` to `end`, a team's width apart.
typedef struct {
    GLOBAL const float4* positions;
    GLOBAL const float4* velocities;
    GLOBAL const AtomInfo* atom_info;
    GLOBAL const DeviceBox* box;
    Masses masses;
    int first, end;
} Share;

INLINE float mass_of(float4 velocity) {
    return velocity.w > 0.0f ? 1.0f / velocity.w : 0.0f;
}

INLINE Triangle kinetic_tensor(Share share, int bath, int baths,
                               GLOBAL const Streaming* streaming) {
    Triangle tensor = zero_triangle();
    for (int slot = share.first; slot < share.end; slot += TEAM_SIZE) {
        if (baths > 1 && share.atom_info[slot].thermostat_group != bath) continue;
        const float4 velocity = weighed(share.masses, slot, share.velocities[slot]);
        float3 thermal = xyz(velocity);
        if (HAS_COSINE || HAS_FLOW) {
            thermal -= streaming_at(streaming, HAS_COSINE, share.positions[slot].z, share.box->c.z);
            if (HAS_FROZEN) thermal = free_part(thermal, share.atom_info[slot].frozen_axes);
        }
        add_outer_product(&tensor, thermal, 0.5f * mass_of(velocity) * thermal);
    }
    return tensor;
}

/// By the lambda of the masses, at constant velocities as in GROMACS.
INLINE float kinetic_slope(Share share) {
    float slope = 0.0f;
    for (int slot = share.first; slot < share.end; slot += TEAM_SIZE) {
        const float3 velocity = xyz(share.velocities[slot]);
        slope += 0.5f * mass_change(share.masses, slot) * dot(velocity, velocity);
    }
    return slope;
}

/// As in GROMACS, the momentum includes the flow of the atoms' images inside the box.
INLINE MotionSums motion_of(Share share, int com_group, GLOBAL const DrivingParameters* driving,
                            bool with_rotation) {
    const Triangle box = box_triangle(share.box);
    const bool wraps_z = is_periodic_in_z(load_cell(share.box));
    MotionSums sums = no_motion();
    for (int slot = share.first; slot < share.end; slot += TEAM_SIZE) {
        const float4 velocity = weighed(share.masses, slot, share.velocities[slot]);
        if (velocity.w == 0.0f || share.atom_info[slot].motion_group != com_group) continue;
        if (HAS_FROZEN && share.atom_info[slot].frozen_axes == WHOLLY_FROZEN) continue;
        float3 whole = xyz(velocity);
        if (HAS_FLOW)
            whole +=
                flow_at(driving, share.box, image_inside(xyz(share.positions[slot]), box, wraps_z));
        add_translation(&sums, mass_of(velocity), whole);
        if (with_rotation) {
            add_rotation(&sums, mass_of(velocity), from_box_centre(xyz(share.positions[slot]), box),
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
             GLOBAL const DrivingParameters* RESTRICT driving,
             GLOBAL const Streaming* RESTRICT streaming, GLOBAL const float2* RESTRICT masses,
             GLOBAL const float* RESTRICT lambdas, GLOBAL long* potential_sums,
             GLOBAL const Status* RESTRICT status, GLOBAL long* sums, int owned_slots, int baths,
             int com_groups, int with_rotation, float sample_weight, int workload) {
    DECLARE_TEAM(team);
    const int team_start = team_id() * TEAM_SIZE * SLOTS_PER_ITEM;
    const int end =
        is_halted(status) ? 0 : min(team_start + TEAM_SIZE * SLOTS_PER_ITEM, owned_slots);
    const Share share = {positions,
                         velocities,
                         atom_info,
                         box,
                         {masses, atom_info, lambdas},
                         team_start + team_lane(),
                         end};

    Triangle sampled = zero_triangle();
    for (int bath = 0; bath < baths; ++bath) {
        const Triangle tensor = kinetic_tensor(share, bath, baths, streaming);
        add_triangle(&sampled, sample_weight, tensor);
        const float energy = team_sum(team, triangle_trace(tensor));
        if (team_lane() == 0) {
            const int first = SUM_BATHS + bath * SUMS_PER_BATH;
            add_to_sum(sums, first + BATH_SAMPLED, sample_weight * energy);
            if (workload & WORKLOAD_THERMOSTAT) add_to_sum(sums, first + BATH_PRESENT, energy);
        }
    }
    team_add_values(team, sums, SUM_KINETIC, sampled.at, TRIANGLE_SIZE);
    if (PERTURBS_MASSES)
        team_add_to_sum(team, potential_sums, MASS_SLOPE_SUM, sample_weight * kinetic_slope(share));

    const int measured_com_groups = workload & WORKLOAD_MOTION_REMOVAL ? com_groups : 0;
    for (int com_group = 0; com_group < measured_com_groups; ++com_group) {
        float values[SUMS_PER_COM_GROUP];
        MotionSums motion = motion_of(share, com_group, driving, with_rotation);
        if (!is_periodic_in_z(load_cell(box))) motion.momentum.z = 0.0f;  // walls hold it in check
        store_motion(motion, values);
        team_add_values(team, sums,
                        SUM_BATHS + baths * SUMS_PER_BATH + com_group * SUMS_PER_COM_GROUP, values,
                        with_rotation ? SUMS_PER_COM_GROUP : COM_FIRST_MOMENT);
    }
}
