// The pull code's constraints, in one work-group. It goes on from the centres and the measures that
// pull.cl has left in this step. Constants: LANGEVIN, IS_GATHERED and PULL_WORK_GROUP.

#include "kernels/forces/pull_common.h"
#include "kernels/formulas/pull_constraints.h"

#define RESOLUTION 5e-7f

typedef char tie_fits_scratch[sizeof(PullTie) <= PULL_SCRATCH_BYTES ? 1 : -1];

/// The first work-item gets the sum over all of them.
INLINE float3 sum_over_work_group(LOCAL float4* terms, float3 own) {
    terms[local_id()] = with_w(own, 0.0f);
    group_barrier();
    UNROLL
    for (int apart = PULL_WORK_GROUP / 2; apart > 0; apart /= 2) {
        if (local_id() < apart) terms[local_id()] += terms[local_id() + apart];
        group_barrier();
    }
    return xyz(terms[local_id()]);
}

/// Returns their number.
INLINE int list_ties(int coordinate_count, GLOBAL const PullCoordinateRecord* coordinates,
                     GLOBAL const PullMeasure* measures, float steps_after_drift,
                     GLOBAL PullTie* ties) {
    int count = 0;
    for (int index = 0; index < coordinate_count; ++index) {
        GLOBAL const PullCoordinateRecord* coordinate = &coordinates[index];
        if (coordinate->type != PULL_CONSTRAINT) continue;
        ties[count++] =
            make_pull_tie(index, coordinate->groups[0], coordinate->groups[1],
                          load_rule(coordinate, steps_after_drift), measures[index].link[0]);
    }
    return count;
}

/// `bodies` has each group twice: with its whole move, and with that before Langevin's friction.
/// On several ranks the members' velocities follow their positions in `places`.
KERNEL(PULL_WORK_GROUP)
void constrain_pulled(int member_count, int mover_count, int group_total, int coordinate_count,
                      int step_offset, int row_interval, int adds_virial, float tolerance,
                      GLOBAL const PullGroupRecord* RESTRICT groups,
                      GLOBAL const PullMemberRecord* RESTRICT members,
                      GLOBAL const PullMoverRecord* RESTRICT movers,
                      GLOBAL const PullCoordinateRecord* RESTRICT coordinates,
                      GLOBAL const PullClockRecord* RESTRICT timing,
                      GLOBAL const PullCentre* RESTRICT centres,
                      GLOBAL const PullMeasure* RESTRICT measures, GLOBAL const float4* places,
                      GLOBAL PullBody* bodies, GLOBAL PullTie* ties,
                      GLOBAL PullReadingRecord* RESTRICT readings, int owned_slots,
                      GLOBAL const int* RESTRICT slot_of_atom, GLOBAL float4* positions,
                      GLOBAL float4* velocities, GLOBAL const DeviceBox* RESTRICT box,
                      GLOBAL Status* status, GLOBAL long* RESTRICT potential_sums) {
    SHARED float4 terms[PULL_WORK_GROUP];
    const PullCell cell = load_pull_cell(box);
    const float time_step = timing->time_step;
    GLOBAL const float4* rates = IS_GATHERED ? places + member_count : velocities;
    GLOBAL PullBody* kicked = LANGEVIN ? bodies + group_total : bodies;

    for (int index = 0; index < group_total; ++index) {
        const PullGroupRecord group = groups[index];
        float3 offset = make_float3(0.0f, 0.0f, 0.0f), velocity = offset;
        const int end = group.is_constrained ? group.end_member : 0;
        for (int member = group.first_member + local_id(); member < end;
             member += PULL_WORK_GROUP) {
            const float3 place = place_of_member(member, members, slot_of_atom, places);
            offset += members[member].share * shortest_image(cell, place - centres[index].base);
            if (LANGEVIN)
                velocity +=
                    members[member].share * place_of_member(member, members, slot_of_atom, rates);
        }
        offset = sum_over_work_group(terms, offset);
        if (LANGEVIN) velocity = sum_over_work_group(terms, velocity);
        if (local_id() == 0) {
            const float3 move = end > 0 ? offset - centres[index].offset : offset;
            bodies[index].inverse_mass = kicked[index].inverse_mass = group.inverse_mass;
            bodies[index].friction_loss = group.friction_loss;
            bodies[index].move = move;
            if (LANGEVIN) kicked[index].move = move_before_friction(move, velocity, time_step);
        }
    }

    if (local_id() == 0 && !is_halted(status)) {
        const long now = status->step + step_offset;
        const int count = list_ties(coordinate_count, coordinates, measures,
                                    (float)(now + 1 - timing->first_step), ties);
        int unmet = solve_pull_ties(count, ties, bodies, tolerance, RESOLUTION);
        for (int index = 0; index < count; ++index) ties[index].whole_impulse = ties[index].impulse;
        if (LANGEVIN && unmet == PULL_TIES_HOLD)
            unmet = solve_pull_ties(count, ties, kicked, tolerance, RESOLUTION);
        if (unmet != PULL_TIES_HOLD) {
            halt(status, HALT_CONSTRAINT_FAILURE, step_offset,
                 members[groups[ties[unmet].to].first_member].atom);
        }
        Virial virial = no_virial();
        for (int index = 0; index < count; ++index) {
            const PullTie tie = ties[index];
            const float force = tie_force(tie, bodies[tie.from], bodies[tie.to], time_step);
            add_to_virial(&virial, tie.along * force, tie_lever(tie));
            if (!has_row(now, row_interval)) continue;
            const int reading = row_of(now, row_interval) * coordinate_count + tie.coordinate;
            readings[reading].force += force;
            readings[reading].reference = tie.target;
        }
        if (adds_virial) add_pull_virial(potential_sums, virial);
    }
    group_barrier();

    const int moved = is_halted(status) ? 0 : mover_count;
    for (int first = local_id(); first < moved; first += PULL_WORK_GROUP) {
        const int atom = movers[first].atom, slot = slot_of_atom[atom];
        if (slot == NO_SLOT || slot >= owned_slots || (first > 0 && movers[first - 1].atom == atom))
            continue;
        float3 shift = make_float3(0.0f, 0.0f, 0.0f), kick = shift;
        for (int index = first; index < mover_count && movers[index].atom == atom; ++index) {
            shift += bodies[movers[index].group].impulse * movers[index].mobility;
            kick += kicked[movers[index].group].impulse * movers[index].mobility;
        }
        positions[slot] += with_w(shift, 0.0f);
        velocities[slot] += with_w((2.0f * shift - kick) * (1.0f / time_step), 0.0f);
    }
}
