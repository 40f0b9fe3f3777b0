// A plain step of rigid waters on a CPU, with one in each lane. It does what move_group() in
// update.cl does without friction, driving or sites.
#include "kernels/dynamics/list_guard.h"
#include "kernels/dynamics/records.h"
#include "kernels/dynamics/virial.h"
#include "kernels/force_array.h"
#include "kernels/formulas/motion.h"
#include "kernels/status.h"

#include "kernels/dynamics/cpu/settle_lanes.h"

enum { WATER_ATOMS = 3 };

typedef struct {
    int count;  // the lanes after so many repeat the first
    Offsets slots[WATER_ATOMS];
    Lanes3 position[WATER_ATOMS], velocity[WATER_ATOMS];
    Lanes charge[WATER_ATOMS], inverse_mass[WATER_ATOMS];
    Lanes lengths[WATER_ATOMS];
} Waters;

/// Where trouble is reported.
typedef struct {
    GLOBAL Status* status;
    GLOBAL const AtomInfo* atom_info;
    int step_offset;
} Watch;

INLINE Lanes3 xyz_of_lanes(Lanes4 values) {
    return make_lanes3(values.x, values.y, values.z);
}

INLINE int slot_of(const Waters* waters, int member, int lane) {
    return waters->slots[member].of_lane[lane] / 4;
}

/// The list's unused entries, which are all zeros, are at its end.
INLINE void read_entries(Waters* waters, GLOBAL const int4* entries, GLOBAL const float4* lengths) {
    float4 rows[LANE_COUNT];
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; ++lane) rows[lane] = as_float4(entries[lane]);
    const Lanes4 slots = into_lanes(rows);
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; ++lane) rows[lane] = lengths[lane];
    const Lanes4 sides = into_lanes(rows);
    const IntLanes is_used = as_int_lanes(slots.x) != as_int_lanes(slots.y);
    waters->count = popcount(true_lanes(is_used));
    const Lanes of_member[WATER_ATOMS][2] = {
        {slots.x, sides.x}, {slots.y, sides.y}, {slots.z, sides.z}};
    UNROLL
    for (int member = 0; member < WATER_ATOMS; ++member) {
        const Lanes slot = of_member[member][0], side = of_member[member][1];
        waters->slots[member].all = as_int_lanes(is_used ? slot : slot.s0) * 4;
        waters->lengths[member] = is_used ? side : side.s0;
    }
}

INLINE void load_and_kick(Waters* waters, int member, GLOBAL const float4* positions,
                          GLOBAL const float4* velocities, GLOBAL const Force* forces,
                          float kick_time) {
    const Lanes4 position = gather_rows(positions, &waters->slots[member]);
    const Lanes4 velocity = gather_rows(velocities, &waters->slots[member]);
    float4 rows[LANE_COUNT];
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; ++lane)
        rows[lane] = read_force(forces, slot_of(waters, member, lane)).xyzz;
    waters->position[member] = xyz_of_lanes(position);
    waters->charge[member] = position.w;
    waters->inverse_mass[member] = velocity.w;
    waters->velocity[member] =
        moved_along(xyz_of_lanes(velocity), kick_time * velocity.w, xyz_of_lanes(into_lanes(rows)));
}

INLINE void scatter_rows(GLOBAL float4* base, const Offsets* offsets, Lanes3 values, Lanes w) {
    float4 rows[LANE_COUNT];
    out_of_lanes(values, w, rows);
    UNROLL
    for (int lane = 0; lane < LANE_COUNT; ++lane)
        *(GLOBAL float4*)((GLOBAL float*)base + offsets->of_lane[lane]) = rows[lane];
}

/// Halts for the first of the lanes whose bit is set, if any is.
INLINE bool halts(uint lanes, const Waters* waters, int member, int cause, Watch watch) {
    if (lanes == 0) return false;
    const int slot = slot_of(waters, member, first_true_lane(lanes));
    halt(watch.status, cause, watch.step_offset, watch.atom_info[slot].atom);
    return true;
}

INLINE bool has_run_away(const Waters* waters, int member, float time_step, Watch watch) {
    const Lanes squared =
        time_step * time_step * dot(waters->velocity[member], waters->velocity[member]);
    return halts(true_lanes(squared != squared), waters, member, HALT_NOT_FINITE, watch) ||
           halts(true_lanes(squared > RUNAWAY_DISTANCE * RUNAWAY_DISTANCE), waters, member,
                 HALT_RUNAWAY_ATOM, watch);
}

INLINE void watch_atoms(const Waters* waters, int member, Watch watch) {
    const Lanes3 velocity = waters->velocity[member];
    const SpeedLimits limits = watch.status->guard.speeds;
    const Lanes heat = dot(velocity, velocity) * limits.per_hot_speed;
    uint hot = true_lanes(heat > waters->inverse_mass[member] && LANE_NUMBERS < waters->count);
    for (; hot != 0; hot &= hot - 1) {
        const int lane = first_true_lane(hot);
        watch_atom(watch.status, limits,
                   (float3)(velocity.x[lane], velocity.y[lane], velocity.z[lane]),
                   waters->inverse_mass[member][lane]);
    }
}

/// As add_group_impulses(), into the sums. The order of the list varies, so a deterministic run may
/// not sum floats over it.
NOT_INLINE void add_virial(GLOBAL long* sums, const Waters* waters, const Lanes3* arms,
                           const Lanes3* unconstrained, float kick_time) {
    Lanes tensor[3][3] = {{0.0f}};
    NO_UNROLL
    for (int member = 1; member < WATER_ATOMS; ++member) {
        const Lanes3 arm = arms[member - 1];
        const Lanes3 share = scaled(-0.5f / kick_time / waters->inverse_mass[member],
                                    difference_of(waters->velocity[member], unconstrained[member]));
        const Lanes along[] = {arm.x, arm.y, arm.z}, of_share[] = {share.x, share.y, share.z};
        UNROLL
        for (int k = 0; k < 9; ++k) tensor[k / 3][k % 3] += along[k / 3] * of_share[k % 3];
    }
    NO_UNROLL
    for (int element = 0; element < TRIANGLE_SIZE; ++element) {
        const Lanes values = tensor[virial_row(element)][virial_column(element)];
        if (!DETERMINISTIC)
            add_to_virial_sums(sums, element,
                               sum_of_lanes(LANE_NUMBERS < waters->count ? values : 0.0f));
        for (int lane = 0; DETERMINISTIC && lane < waters->count; ++lane)
            add_to_virial_sums(sums, element, values[lane]);
    }
}

/// Without `sums` there is no virial.
INLINE void move_waters(Waters* waters, GLOBAL long* sums, GLOBAL float4* positions,
                        GLOBAL float4* velocities, GLOBAL Force* forces, Cell cell, float time_step,
                        float kick_time, Watch watch) {
    NO_UNROLL
    for (int member = 0; member < WATER_ATOMS; ++member) {
        load_and_kick(waters, member, positions, velocities, forces, kick_time);
        if (has_run_away(waters, member, time_step, watch)) return;
    }
    const Lanes3 arms[] = {
        nearest_images(cell, difference_of(waters->position[1], waters->position[0])),
        nearest_images(cell, difference_of(waters->position[2], waters->position[0]))};
    const Lanes3 unconstrained[] = {waters->velocity[0], waters->velocity[1], waters->velocity[2]};
    const Solved solved =
        settle(arms, waters->lengths, waters->inverse_mass, time_step, waters->velocity);
    if (halts(true_lanes(!solved), waters, 0, HALT_CONSTRAINT_FAILURE, watch)) return;
    if (sums) add_virial(sums, waters, arms, unconstrained, kick_time);
    NO_UNROLL
    for (int member = 0; member < WATER_ATOMS; ++member) {
        const Offsets* slots = &waters->slots[member];
        const Lanes3 velocity = waters->velocity[member];
        scatter_rows(positions, slots, moved_along(waters->position[member], time_step, velocity),
                     waters->charge[member]);
        scatter_rows(velocities, slots, velocity, waters->inverse_mass[member]);
        UNROLL
        for (int lane = 0; lane < LANE_COUNT; ++lane)
            clear_force(forces, slot_of(waters, member, lane));
        watch_atoms(waters, member, watch);
    }
}

/// A work-item takes LIST_ALIGNMENT entries of the waters' list, which starts at `first`.
KERNEL(1)
void update_waters(GLOBAL const int4* RESTRICT entries, GLOBAL const float4* RESTRICT lengths,
                   GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                   GLOBAL Force* RESTRICT forces, GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const DeviceBox* RESTRICT box, GLOBAL Status* status,
                   GLOBAL long* potential_sums, int with_virial, int first, float time_step,
                   float kick_time, int step_offset) {
    const Watch watch = {status, atom_info, step_offset};
    const int start = first + global_id() * LIST_ALIGNMENT;
    NO_UNROLL
    for (int at = start; at < start + LIST_ALIGNMENT && !is_halted(status); at += LANE_COUNT) {
        Waters waters;
        read_entries(&waters, entries + at, lengths + at);
        if (waters.count == 0) return;
        move_waters(&waters, with_virial ? potential_sums : 0, positions, velocities, forces,
                    load_cell(box), time_step, kick_time, watch);
    }
}
