// One step of motion: the kick, the constraints, Langevin friction and noise, and the drift.
// Constants: LANGEVIN and ANNEALS; HAS_CONSTRAINTS, without which there is no list; WITH_VIRIAL;
// HAS_FROZEN; ACCELERATES_GROUPS, HAS_COSINE, HAS_FLOW and SCALES_ATOMS; CARRIES_SITES;
// LEAVES_WATERS, to cpu/waters.cl.
#include "kernels/dynamics/baths.h"
#include "kernels/dynamics/groups.h"
#include "kernels/dynamics/list_guard.h"
#include "kernels/dynamics/virial.h"
#include "kernels/force_array.h"
#include "kernels/formulas/motion.h"
#include "kernels/status.h"

/// What all groups share.
typedef struct {
    GLOBAL float4* positions;
    GLOBAL float4* velocities;
    GLOBAL const AtomInfo* atom_info;
    GLOBAL const CouplingParameters* coupling;
    GLOBAL const AnnealingPoint* annealing;
    GLOBAL Status* status;
    float time_step;
    int step_offset;
    SpeedLimits limits;
    GLOBAL const DrivingParameters* driving;
    GLOBAL const DeviceBox* box;
} Stepper;

/// What lambda changes of one group.
typedef struct {
    Masses masses;
    GLOBAL const float4* length_changes;
    float lambda_of_lengths;
} Perturbed;

INLINE void stop(const Stepper* stepper, int cause, int slot) {
    halt(stepper->status, cause, stepper->step_offset, stepper->atom_info[slot].atom);
}

/// It stops at the fastest member. With a return inside the loop, NVIDIA's compiler would index the
/// slots by a variable, and so write every group to memory.
INLINE bool has_run_away(const Stepper* stepper, const Group* group) {
    const uint infinity = 0x7f800000u;  // as integers, only NaN is larger
    uint fastest = 0;
    int slot = group->slot[0];
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        const float3 velocity = group->rate[member];
        const uint bits =
            as_uint(stepper->time_step * stepper->time_step * dot(velocity, velocity));
        const bool is_faster = member < group->rigid.size && bits > fastest;
        slot = is_faster ? group->slot[member] : slot;
        fastest = is_faster ? bits : fastest;
    }
    const float limit = RUNAWAY_DISTANCE * RUNAWAY_DISTANCE;
    if (fastest <= as_uint(limit)) return false;
    stop(stepper, fastest > infinity ? HALT_NOT_FINITE : HALT_RUNAWAY_ATOM, slot);
    return true;
}

/// What an atom's bath does to it in one step.
typedef struct {
    float3 noise;
    float loss;
    int frozen_axes;
} BathKick;

/// It needs no velocity and has no branch, so its loads overlap with all others.
INLINE BathKick bath_kick(const Stepper* stepper, float inverse_mass, int slot) {
    const AtomInfo info = stepper->atom_info[slot];
    const long step = stepper->status->step + stepper->step_offset;
    GLOBAL const BathParameters* bath = &stepper->coupling->bath[info.thermostat_group];
    const float thermal_energy = ANNEALS
                                     ? bath_thermal_energy(stepper->coupling, stepper->annealing,
                                                           info.thermostat_group, step)
                                     : bath->thermal_energy;
    const BathKick kick = {
        langevin_noise(inverse_mass, bath->langevin_loss, thermal_energy,
                       random_stream(stepper->coupling->seed, step, RANDOM_FOR_ATOM, info.atom)),
        inverse_mass == 0.0f ? 0.0f : bath->langevin_loss, HAS_FROZEN ? info.frozen_axes : 0};
    return kick;
}

/// Friction and noise act in the middle of the drift, so the atom moves at this mean velocity.
INLINE float3 langevin_mean_velocity(BathKick kick, float3 velocity) {
    return velocity + 0.5f * free_part(kick.noise - kick.loss * velocity, kick.frozen_axes);
}

INLINE float4 drifted(float4 position, float time, float3 rate) {
    return with_w(xyz(position) + time * rate, position.w);
}

INLINE float3 group_acceleration(GLOBAL const DrivingParameters* driving,
                                 GLOBAL const AtomInfo* atom_info, int slot) {
    return xyz(driving->acceleration[atom_info[slot].acceleration_group]);
}

INLINE float3 acceleration_of(const Stepper* stepper, int slot, float4 position) {
    if (ACCELERATES_GROUPS) return group_acceleration(stepper->driving, stepper->atom_info, slot);
    const float profile = cosine_profile(position.z, stepper->box->c.z);
    return make_float3(stepper->driving->cosine_acceleration * profile, 0.0f, 0.0f);
}

/// The position after a step at the `mean` velocity. The box's share is added to the velocity,
/// since by itself it would be rounded the same way in every step.
INLINE float4 next_position(const Stepper* stepper, float4 position, float3 mean) {
    const float time = stepper->time_step;
    if (!HAS_FLOW && !SCALES_ATOMS) return drifted(position, time, mean);
    const float3 carried = SCALES_ATOMS ? xyz(position) + time * mean : xyz(position);
    return drifted(position, time, mean + flow_at(stepper->driving, stepper->box, carried));
}

/// How much faster the flow is where an atom arrives, in the box of the next step.
INLINE float3 gain_in_flow(const Stepper* stepper, float3 mean) {
    const float3 shift = stepper->time_step * mean;
    const float3 stretch = stepper->time_step * flow_at(stepper->driving, stepper->box, shift);
    return flow_at(stepper->driving, stepper->box, shift - stretch);
}

/// The virtual site that a water carries. Without one, its force is zero.
typedef struct {
    int slot;
    float weight;  // of each hydrogen
    float4 position;
    float3 force;
} WaterSite;

INLINE WaterSite load_water_site(const Stepper* stepper, int list, int4 entry, float4 lengths,
                                 GLOBAL const Force* forces) {
    WaterSite site = {NO_SLOT, lengths.w, lengths, make_float3(0.0f, 0.0f, 0.0f)};
    if (CARRIES_SITES && list == LIST_OF_WATERS) site.slot = site_of_water(entry);
    if (site.slot == NO_SLOT) return site;
    site.position = stepper->positions[site.slot];
    site.force = read_force(forces, site.slot);
    return site;
}

/// The site keeps its image, on which the pair list relies.
INLINE void place_water_site(const Stepper* stepper, WaterSite site, const Group* water,
                             const float3* mean) {
    const float3 arms = water->rigid.arm[0] + water->rigid.arm[1] +
                        stepper->time_step * (mean[1] + mean[2] - 2.0f * mean[0]);
    const float3 built =
        xyz(next_position(stepper, water->position[0], mean[0])) + site.weight * arms;
    stepper->positions[site.slot] =
        with_w(image_near(load_cell(stepper->box), built, xyz(site.position)), site.position.w);
    stepper->velocities[site.slot] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
}

INLINE void move_group(const Stepper* stepper, int list, int4 entry, float4 lengths,
                       Perturbed perturbed, GLOBAL Force* forces, GLOBAL const DeviceBox* box,
                       float kick_time, Impulses* impulses) {
    Group group;
    load_group(&group, list, entry, lengths, stepper->positions, stepper->velocities, box);
    load_masses(&group, perturbed.masses);
    load_lengths(&group, perturbed.length_changes, perturbed.lambda_of_lengths);
    load_freezing(&group, stepper->atom_info, 0.0f);
    load_flow(&group, stepper->driving, box);
    const WaterSite site = load_water_site(stepper, list, entry, lengths, forces);
    const RigidGroup* rigid = &group.rigid;
    BathKick kicks[GROUP_ATOMS];
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (!LANGEVIN) continue;
        kicks[member] = bath_kick(stepper, rigid->inverse_mass[member],
                                  member < rigid->size ? group.slot[member] : entry.x);
    }
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (member >= rigid->size) continue;
        // No branch: the force must be loaded together with the velocity, not after it.
        const float inverse_mass = rigid->inverse_mass[member];
        if (ACCELERATES_GROUPS || HAS_COSINE) {
            group.rate[member] +=
                kick_time * acceleration_of(stepper, group.slot[member], group.position[member]);
        }
        float3 force = read_force(forces, group.slot[member]);
        if (CARRIES_SITES && list == LIST_OF_WATERS)
            force += (member == 0 ? 1.0f - 2.0f * site.weight : site.weight) * site.force;
        group.rate[member] = (inverse_mass > 0.0f ? 1.0f : 0.0f) * group.rate[member] +
                             kick_time * inverse_mass * force;
    }
    hold_frozen(&group, group.rate);
    if (has_run_away(stepper, &group)) return;
    // Only now, when the forces have arrived: storing over a load in flight is slow. A million lone
    // atoms on an H200 took 89 us that way, and take 31.
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (member < rigid->size) clear_force(forces, group.slot[member]);
    }
    if (site.slot != NO_SLOT) clear_force(forces, site.slot);
    if (list == LIST_OF_COUPLED_ATOMS) {
        store_rates(&group, stepper->velocities);  // LINCS goes on from here
        return;
    }

    const float time = stepper->time_step;
    bool solved = constrain_rates(&group, false, time, group.rate, WITH_VIRIAL, impulses);

    float3 mean[GROUP_ATOMS];
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        mean[member] = LANGEVIN && member < rigid->size
                           ? langevin_mean_velocity(kicks[member], group.rate[member])
                           : group.rate[member];
    }
    if (LANGEVIN) solved = constrain_rates(&group, false, time, mean, false, 0) && solved;
    hold_frozen(&group, group.rate);
    hold_frozen(&group, mean);
    if (!solved) {
        stop(stepper, HALT_CONSTRAINT_FAILURE, entry.x);
        return;
    }
    UNROLL
    for (int member = 0; member < GROUP_ATOMS; ++member) {
        if (member >= rigid->size) continue;
        if (LANGEVIN) group.rate[member] = 2.0f * mean[member] - group.rate[member];
        if (HAS_FLOW) group.rate[member] -= gain_in_flow(stepper, mean[member]);
        stepper->positions[group.slot[member]] =
            next_position(stepper, group.position[member], mean[member]);
        watch_atom(stepper->status, stepper->limits, mean[member], rigid->inverse_mass[member]);
    }
    if (site.slot != NO_SLOT) place_water_site(stepper, site, &group, mean);
    store_rates(&group, stepper->velocities);
}

/// One work-item for each entry of the list, or without constraints for each slot. Capping its
/// registers loses: a million atoms take 85 us on an H200, 94 with 80 registers and 106 with 64.
KERNEL(TEAM_GROUP(64))
void update(GLOBAL const int4* RESTRICT entries, GLOBAL const float4* RESTRICT lengths,
            GLOBAL const float4* RESTRICT length_changes, GLOBAL const float2* RESTRICT masses,
            GLOBAL const float* RESTRICT lambdas, float lambda_ahead,
            GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
            GLOBAL Force* RESTRICT forces, GLOBAL const AtomInfo* RESTRICT atom_info,
            GLOBAL const DeviceBox* RESTRICT box,
            GLOBAL const CouplingParameters* RESTRICT coupling,
            GLOBAL const AnnealingPoint* RESTRICT annealing,
            GLOBAL const DrivingParameters* RESTRICT driving, GLOBAL Status* status,
            GLOBAL long* potential_sums, int count, float time_step, float kick_time,
            int step_offset) {
    DECLARE_TEAM(team);
    const Stepper stepper = {
        positions,   velocities,           atom_info, coupling, annealing, status, time_step,
        step_offset, status->guard.speeds, driving,   box};
    const int item = min(global_id(), count - 1);
    const int4 entry = HAS_CONSTRAINTS ? entries[item] : make_int4(item, NO_SLOT, NO_SLOT, NO_SLOT);
    const float4 arms = HAS_CONSTRAINTS ? lengths[item] : make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    int list = HAS_CONSTRAINTS ? list_of(entry) : LIST_OF_LONE_ATOMS;
    if (global_id() >= count || is_halted(status)) list = NO_LIST;

    const Perturbed perturbed = {{masses, atom_info, lambdas},
                                 length_changes + item,
                                 lambda_of_lengths(lambdas, lambda_ahead)};
    Impulses impulses = no_impulses();
    if (list == LIST_OF_WATERS && !LEAVES_WATERS) {
        move_group(&stepper, LIST_OF_WATERS, entry, arms, perturbed, forces, box, kick_time,
                   &impulses);
    } else if (list == LIST_OF_STARS) {
        move_group(&stepper, LIST_OF_STARS, entry, arms, perturbed, forces, box, kick_time,
                   &impulses);
    } else if (list == LIST_OF_LONE_ATOMS) {
        move_group(&stepper, LIST_OF_LONE_ATOMS, entry, arms, perturbed, forces, box, kick_time,
                   &impulses);
    } else if (list == LIST_OF_COUPLED_ATOMS) {
        move_group(&stepper, LIST_OF_COUPLED_ATOMS, entry, arms, perturbed, forces, box, kick_time,
                   &impulses);
    }

    if (!WITH_VIRIAL) return;
    if (PERTURBS_LENGTHS)
        add_to_sum(potential_sums, CONSTRAINT_SLOPE_SUM, impulses.work / kick_time);
    UNROLL
    for (int element = 0; element < TRIANGLE_SIZE; ++element) {
        // The order of the list varies, so a deterministic run may not sum floats over it.
        const float own = -0.5f / kick_time * impulses.moment.at[element];
        const float share = DETERMINISTIC ? own : team_sum(team, own);
        if (DETERMINISTIC || team_lane() == 0) add_to_virial_sums(potential_sums, element, share);
    }
}

/// Between the two passes of LINCS in a Langevin step. `first` is where the coupled atoms start.
KERNEL(LIST_ALIGNMENT)
void langevin_coupled(GLOBAL const int4* RESTRICT entries, GLOBAL float4* RESTRICT velocities,
                      GLOBAL float4* RESTRICT means, GLOBAL const AtomInfo* RESTRICT atom_info,
                      GLOBAL const CouplingParameters* RESTRICT coupling,
                      GLOBAL const AnnealingPoint* RESTRICT annealing, GLOBAL Status* status,
                      int first, float time_step, int step_offset) {
    const Stepper stepper = {0,         velocities,  atom_info,    coupling, annealing, status,
                             time_step, step_offset, {0.0f, 0.0f}, 0,        0};
    const int4 entry = entries[first + global_id()];
    if (list_of(entry) == NO_LIST) return;
    const float4 velocity = velocities[entry.x];
    means[entry.x] =
        with_w(langevin_mean_velocity(bath_kick(&stepper, velocity.w, entry.x), xyz(velocity)),
               velocity.w);
}

/// Ends the step of the coupled atoms. Only a Langevin step has `means`.
KERNEL(LIST_ALIGNMENT)
void drift_coupled(GLOBAL const int4* RESTRICT entries, GLOBAL float4* RESTRICT positions,
                   GLOBAL float4* RESTRICT velocities, GLOBAL const float4* RESTRICT means,
                   GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const DeviceBox* RESTRICT box,
                   GLOBAL const DrivingParameters* RESTRICT driving, GLOBAL Status* status,
                   int first, float time_step) {
    const Stepper stepper = {positions, velocities,           0,       0,  0, status, time_step,
                             0,         status->guard.speeds, driving, box};
    const int4 entry = entries[first + global_id()];
    if (list_of(entry) == NO_LIST || is_halted(status)) return;
    const float4 velocity = velocities[entry.x];
    const float3 mean = LANGEVIN ? xyz(means[entry.x]) : xyz(velocity);
    positions[entry.x] = next_position(&stepper, positions[entry.x], mean);
    watch_atom(status, stepper.limits, mean, velocity.w);
    float3 next = LANGEVIN ? 2.0f * mean - xyz(velocity) : mean;
    if (LANGEVIN && HAS_FROZEN) next = free_part(next, atom_info[entry.x].frozen_axes);
    if (HAS_FLOW) next -= gain_in_flow(&stepper, mean);
    if (LANGEVIN || HAS_FLOW) velocities[entry.x] = with_w(next, velocity.w);
}

/// The half kick that brings velocity Verlet's velocities level with its positions.
KERNEL(128)
void kick(GLOBAL float4* RESTRICT velocities, GLOBAL const Force* RESTRICT forces,
          GLOBAL const float2* RESTRICT masses, GLOBAL const float* RESTRICT lambdas,
          GLOBAL const AtomInfo* RESTRICT atom_info,
          GLOBAL const DrivingParameters* RESTRICT driving, GLOBAL const Status* RESTRICT status,
          int owned_slots, float kick_time) {
    const int slot = global_id();
    if (slot >= owned_slots || is_halted(status)) return;
    const Masses table = {masses, atom_info, lambdas};
    float4 velocity = weighed(table, slot, velocities[slot]);
    velocity = drifted(velocity, kick_time * velocity.w, read_force(forces, slot));
    if (ACCELERATES_GROUPS && velocity.w > 0.0f)
        velocity = drifted(velocity, kick_time, group_acceleration(driving, atom_info, slot));
    velocities[slot] =
        with_w(free_part(xyz(velocity), HAS_FROZEN ? atom_info[slot].frozen_axes : 0), velocity.w);
}

/// For the constraints of a start, which no kick has preceded.
KERNEL(128)
void weigh(GLOBAL float4* RESTRICT velocities, GLOBAL const AtomInfo* RESTRICT atom_info,
           GLOBAL const float2* RESTRICT masses, GLOBAL const float* RESTRICT lambdas,
           int owned_slots) {
    const Masses table = {masses, atom_info, lambdas};
    const int slot = global_id();
    if (slot < owned_slots) velocities[slot] = weighed(table, slot, velocities[slot]);
}

/// No displacement, with the weight that constraints give the atom.
KERNEL(128)
void begin_displacements(GLOBAL const float4* RESTRICT velocities,
                         GLOBAL float4* RESTRICT displacements, int owned_slots, int equal_masses) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const float inverse_mass = velocities[slot].w;
    displacements[slot] =
        make_float4(0.0f, 0.0f, 0.0f, equal_masses && inverse_mass > 0.0f ? 1.0f : inverse_mass);
}

KERNEL(128)
void displace(GLOBAL float4* RESTRICT positions, GLOBAL const float4* RESTRICT displacements,
              GLOBAL const Status* RESTRICT status, int owned_slots) {
    const int slot = global_id();
    if (slot >= owned_slots || is_halted(status)) return;
    positions[slot] = drifted(positions[slot], 1.0f, xyz(displacements[slot]));
}
