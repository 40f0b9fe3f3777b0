// The pull code, in two launches: teams sum parts of the groups, and then every work-group finds
// the coordinates for itself and pushes its share of the atoms. All sums have a fixed order.
//
// `followed` has each group's centre of the step before, for even steps and for odd ones. So a step
// that is computed again finds what it found the first time.

#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/pull_records.h"
#include "kernels/formulas/pull.h"
#include "kernels/status.h"
#include "kernels/sums.h"

#define PULL_WORK_GROUP 128

// Kind, three operands and coordinate. The loops over them unroll into the expressions.
CONSTANT int operation_fields[] = {OPERATION_FIELDS};
CONSTANT float operation_numbers[] = {OPERATION_NUMBERS};

typedef struct {
    float3 base, offset;  // their sum is the centre, but would round away digits of a link
    float3 force;
    CylinderSums sums;  // only for a cylinder
} PullCentre;

typedef char centre_fits_scratch[sizeof(PullCentre) <= PULL_SCRATCH_BYTES ? 1 : -1];
typedef char measure_fits_scratch[sizeof(PullMeasure) <= PULL_SCRATCH_BYTES ? 1 : -1];

INLINE PullCell load_pull_cell(GLOBAL const DeviceBox* box) {
    PullCell cell;
    cell.a = xyz(box->a);
    cell.b = xyz(box->b);
    cell.c = period_c(load_cell(box));
    return cell;
}

INLINE PullRule load_rule(GLOBAL const PullCoordinateRecord* coordinate, float steps_taken) {
    PullRule rule;
    rule.type = coordinate->type;
    rule.geometry = coordinate->geometry;
    rule.axes = xyz(coordinate->axes);
    rule.direction = xyz(coordinate->direction);
    rule.reference = coordinate->first_reference + coordinate->reference_per_step * steps_taken;
    rule.k = coordinate->k;
    return rule;
}

INLINE PullStep load_operation(int index) {
    PullStep operation;
    operation.kind = operation_fields[5 * index];
    operation.first = operation_fields[5 * index + 1];
    operation.second = operation_fields[5 * index + 2];
    operation.third = operation_fields[5 * index + 3];
    operation.coordinate = operation_fields[5 * index + 4];
    operation.number = operation_numbers[index];
    return operation;
}

INLINE CylinderSums no_cylinder_sums(void) {
    CylinderSums sums;
    sums.slope = sums.slope_moment = make_float3(0.0f, 0.0f, 0.0f);
    sums.weight = sums.moment = 0.0f;
    return sums;
}

/// On several ranks `places` has every member's position, and on one it has the slots'.
INLINE float3 place_of(int member, GLOBAL const PullMemberRecord* members,
                       GLOBAL const int* slot_of_atom, GLOBAL const float4* places) {
    return xyz(places[IS_GATHERED ? member : slot_of_atom[members[member].atom]]);
}

INLINE float3 team_sum_vector(Team team, float3 value) {
    const float x = team_sum(team, value.x);
    const float y = team_sum(team, value.y);
    const float z = team_sum(team, value.z);
    return make_float3(x, y, z);
}

/// Leaves zero bits for the atoms of other ranks, so that a sum over the ranks has them all.
KERNEL(128)
void gather_pulled(int member_count, GLOBAL const PullMemberRecord* RESTRICT members,
                   int owned_slots, GLOBAL const int* RESTRICT slot_of_atom,
                   GLOBAL const float4* RESTRICT positions, GLOBAL float4* RESTRICT places) {
    const int member = global_id();
    if (member >= member_count) return;
    const int slot = slot_of_atom[members[member].atom];
    float4 place = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    if (slot != NO_SLOT && slot < owned_slots) place = positions[slot];
    places[member] = place;
}

/// A team that sums a part of a cylinder first finds the whole pulled group's centre.
KERNEL(TEAM_GROUP(128))
void sum_pull_groups(int part_count, int group_total, int step_offset, float cylinder_radius,
                     GLOBAL const int* RESTRICT group_of_part,
                     GLOBAL const PullGroupRecord* RESTRICT groups,
                     GLOBAL const PullMemberRecord* RESTRICT members,
                     GLOBAL const PullCoordinateRecord* RESTRICT coordinates,
                     GLOBAL const PullClockRecord* RESTRICT timing,
                     GLOBAL const float4* RESTRICT followed,
                     GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const float4* RESTRICT places,
                     GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Status* RESTRICT status,
                     GLOBAL PullPartRecord* RESTRICT parts) {
    DECLARE_TEAM(team);
    const int part = min(team_id(), part_count - 1);
    const long now = status->step + step_offset;
    const PullCell cell = load_pull_cell(box);
    const PullGroupRecord own = groups[group_of_part[part]];
    const bool is_cylinder = HAS_CYLINDERS && own.cylinder != NO_CYLINDER;
    const int own_first = own.first_member + (part - own.first_part) * TEAM_SIZE + team_lane();
    const int own_stride = (own.end_part - own.first_part) * TEAM_SIZE;

    const int index = is_cylinder ? coordinates[own.cylinder].groups[1] : group_of_part[part];
    const PullGroupRecord group = groups[index];
    const bool follows = FOLLOWS_CENTRES && group.end_member - group.first_member > 1;
    float3 origin = follows ? xyz(followed[(int)(now & 1) * group_total + index])
                            : place_of(group.reference_member, members, slot_of_atom, places);
    float3 offset = make_float3(0.0f, 0.0f, 0.0f);
    for (int member = is_cylinder ? group.first_member + team_lane() : own_first;
         member < group.end_member; member += is_cylinder ? TEAM_SIZE : own_stride) {
        const float3 place = place_of(member, members, slot_of_atom, places);
        offset += members[member].share * shortest_image(cell, place - origin);
    }
    offset = team_sum_vector(team, offset);

    CylinderSums sums = no_cylinder_sums();
#if HAS_CYLINDERS
    const PullRule rule =
        load_rule(&coordinates[max(own.cylinder, 0)], (float)(now - timing->first_step));
    if (is_cylinder) origin = cylinder_base(rule, origin + offset);
    for (int member = own_first; member < (is_cylinder ? own.end_member : 0);
         member += own_stride) {
        const float3 place = place_of(member, members, slot_of_atom, places);
        add_cylinder_terms(&sums,
                           cylinder_terms(rule.direction, cylinder_radius, members[member].share,
                                          shortest_image(cell, place - origin)));
    }
    sums.slope = team_sum_vector(team, sums.slope);
    sums.slope_moment = team_sum_vector(team, sums.slope_moment);
    sums.weight = team_sum(team, sums.weight);
    sums.moment = team_sum(team, sums.moment);
#endif
    if (team_id() < part_count && team_lane() == 0) {
        parts[part].origin = with_w(origin, 0.0f);
        parts[part].first = with_w(is_cylinder ? sums.slope : offset, sums.weight);
        parts[part].second = with_w(sums.slope_moment, sums.moment);
    }
}

INLINE PullCentre join_parts(PullGroupRecord group, GLOBAL const PullPartRecord* parts,
                             GLOBAL const PullCoordinateRecord* coordinates) {
    PullCentre joined;
    joined.force = joined.base = make_float3(0.0f, 0.0f, 0.0f);
    joined.sums = no_cylinder_sums();
    if (group.first_part < group.end_part) joined.base = xyz(parts[group.first_part].origin);
    float4 first = make_float4(0.0f, 0.0f, 0.0f, 0.0f), second = first;
    for (int part = group.first_part; part < group.end_part; ++part) {
        first += parts[part].first;
        if (HAS_CYLINDERS) second += parts[part].second;
    }
    joined.offset = xyz(first);
    if (HAS_CYLINDERS && group.cylinder != NO_CYLINDER) {
        joined.sums.slope = xyz(first);
        joined.sums.weight = first.w;
        joined.sums.slope_moment = xyz(second);
        joined.sums.moment = second.w;
        joined.offset = xyz(coordinates[group.cylinder].direction) * cylinder_height(joined.sums);
    }
    return joined;
}

INLINE float3 centre_of(GLOBAL const PullCoordinateRecord* coordinate, int place,
                        GLOBAL const PullCentre* centres) {
    const int group = coordinate->groups[place];
    return group == 0 ? xyz(coordinate->origin) : centres[group].base + centres[group].offset;
}

INLINE PullMeasure measure_coordinate(GLOBAL const PullCoordinateRecord* coordinate,
                                      float steps_taken, PullCell cell,
                                      GLOBAL const PullCentre* centres) {
    float3 separations[PULL_MOST_LINKS];
    UNROLL
    for (int k = 0; k < PULL_MOST_LINKS; ++k) {
        const int from = coordinate->groups[2 * k], to = coordinate->groups[2 * k + 1];
        const float3 base = from == 0 ? xyz(coordinate->origin) : centres[from].base;
        separations[k] = (centres[to].base - base) + (centres[to].offset - centres[from].offset);
    }
    PullMeasure measure = measure_pull(load_rule(coordinate, steps_taken), cell, separations);
    if (HAS_CYLINDERS && coordinate->geometry == PULL_CYLINDER &&
        centres[coordinate->groups[0]].sums.weight == 0.0f)
        measure.fault = PULL_EMPTY_CYLINDER;
    return measure;
}

/// Completes the measures, and returns the energy.
INLINE float find_pull_forces(int coordinate_count, GLOBAL const PullCoordinateRecord* coordinates,
                              float steps_taken, float time, GLOBAL PullMeasure* measures) {
    PullResult results[OPERATION_COUNT + 1];
    float loads[OPERATION_COUNT + 1];
    UNROLL
    for (int index = 0; index < OPERATION_COUNT; ++index) {
        evaluate_pull_step(load_operation(index), index, time, results, measures);
        loads[index] = 0.0f;
    }
    float energy = 0.0f;
    for (int index = 0; index < coordinate_count; ++index) {
        float force;
        energy += pull_potential(load_rule(&coordinates[index], steps_taken), measures[index].value,
                                 &force);
        measures[index].force = force;
    }
    UNROLL
    for (int index = OPERATION_COUNT - 1; index >= 0; --index)
        hand_down_pull_force(load_operation(index), index, results, loads, measures);
    return energy;
}

INLINE void push_centres(GLOBAL const PullCoordinateRecord* coordinate,
                         GLOBAL const PullMeasure* measure, GLOBAL PullCentre* centres,
                         Virial* virial) {
    const int geometry = coordinate->geometry;
    for (int k = 0; k < pull_link_count(geometry); ++k) {
        float3 force = measure->by_link[k] * measure->force;
        // GROMACS's order of the factors, which matters for a force along a direction.
        if (k < pull_links_in_virial(geometry)) add_to_virial(virial, force, measure->link[k]);
        if (HAS_CYLINDERS && geometry == PULL_CYLINDER) {
            const CylinderSums all = centres[coordinate->groups[0]].sums;
            force = cylinder_gradient(xyz(coordinate->direction), all, all) * measure->force;
        }
        centres[coordinate->groups[2 * k]].force -= force;
        centres[coordinate->groups[2 * k + 1]].force += force;
    }
}

INLINE void write_reading(GLOBAL const PullCoordinateRecord* coordinate,
                          GLOBAL const PullMeasure* measure, GLOBAL const PullCentre* centres,
                          GLOBAL PullReadingRecord* reading) {
    reading->value = measure->value;
    reading->reference = measure->reference;
    reading->force = measure->force;
    for (int k = 0; k < PULL_MOST_LINKS; ++k) reading->links[k] = with_w(measure->link[k], 0.0f);
    for (int place = 0; place < PULL_MOST_GROUPS; ++place)
        reading->centres[place] = with_w(centre_of(coordinate, place, centres), 0.0f);
}

INLINE void add_row_of_virial(GLOBAL long* sums, int row, float3 moments) {
    add_to_sum(sums, SUM_VIRIAL + 3 * row, -0.5f * moments.x);
    add_to_sum(sums, SUM_VIRIAL + 3 * row + 1, -0.5f * moments.y);
    add_to_sum(sums, SUM_VIRIAL + 3 * row + 2, -0.5f * moments.z);
}

/// `readings` is a ring of rows, by step. One more row follows it, for any other step.
KERNEL(PULL_WORK_GROUP)
void pull_forces(int member_count, int group_total, int coordinate_count, int step_offset,
                 int row_interval, int adds_virial, int adds_energy, int energy_sum,
                 float cylinder_radius, GLOBAL const PullGroupRecord* RESTRICT groups,
                 GLOBAL const PullMemberRecord* RESTRICT members,
                 GLOBAL const PullCoordinateRecord* RESTRICT coordinates,
                 GLOBAL const PullClockRecord* RESTRICT timing,
                 GLOBAL const PullPartRecord* RESTRICT parts, GLOBAL PullCentre* all_centres,
                 GLOBAL PullMeasure* all_measures, GLOBAL float4* RESTRICT followed,
                 GLOBAL PullReadingRecord* RESTRICT readings, int owned_slots,
                 GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const DeviceBox* RESTRICT box, GLOBAL Status* status,
                 GLOBAL Force* RESTRICT forces, GLOBAL long* RESTRICT potential_sums) {
    GLOBAL PullCentre* centres = all_centres + group_id() * group_total;
    GLOBAL PullMeasure* measures = all_measures + group_id() * coordinate_count;
    const long now = status->step + step_offset;
    const float steps_taken = (float)(now - timing->first_step);
    const PullCell cell = load_pull_cell(box);
    const bool keeps_records = group_id() == 0 && !is_halted(status);

    for (int index = local_id(); index < group_total; index += PULL_WORK_GROUP) {
        const PullCentre joined = join_parts(groups[index], parts, coordinates);
        centres[index] = joined;
        if (FOLLOWS_CENTRES && keeps_records)
            followed[(int)((now + 1) & 1) * group_total + index] =
                with_w(joined.base + joined.offset, 0.0f);
    }
    group_barrier();

    for (int index = local_id(); index < coordinate_count; index += PULL_WORK_GROUP)
        measures[index] = measure_coordinate(&coordinates[index], steps_taken, cell, centres);
    group_barrier();

    if (local_id() == 0) {
        const float time = timing->first_time + timing->time_step * steps_taken;
        const float energy =
            find_pull_forces(coordinate_count, coordinates, steps_taken, time, measures);
        Virial virial = no_virial();
        for (int index = 0; index < coordinate_count; ++index) {
            GLOBAL const PullMeasure* measure = &measures[index];
            push_centres(&coordinates[index], measure, centres, &virial);
            const int fault = pull_fault(measure->fault, measure->value, measure->force);
            if (keeps_records && fault != PULL_IS_SOUND)
                halt(status, HALT_PULL_FAULT, step_offset, index * PULL_FAULT_COUNT + fault);
        }
        if (keeps_records && adds_energy) add_to_sum(potential_sums, energy_sum, energy);
        if (keeps_records && adds_virial) {
            add_row_of_virial(potential_sums, 0, virial.x);
            add_row_of_virial(potential_sums, 1, virial.y);
            add_row_of_virial(potential_sums, 2, virial.z);
        }
    }
    group_barrier();

    const bool has_row = row_interval > 0 && now % max(row_interval, 1) == 0;
    const int row = has_row            ? (int)(now / max(row_interval, 1) % PULL_ROW_CAPACITY)
                    : row_interval > 0 ? (int)PULL_ROW_CAPACITY
                                       : 0;
    const int written = keeps_records && (has_row || adds_energy) ? coordinate_count : 0;
    for (int index = local_id(); index < written; index += PULL_WORK_GROUP) {
        write_reading(&coordinates[index], &measures[index], centres,
                      &readings[row * coordinate_count + index]);
    }

    for (int index = global_id(); index < member_count; index += global_size()) {
        const PullMemberRecord member = members[index];
        const int slot = slot_of_atom[member.atom];
        if (slot == NO_SLOT || slot >= owned_slots || member.share == 0.0f) continue;
        GLOBAL const PullCentre* group = &centres[member.group];
        float3 force = group->force * member.share;
        const int cylinder = HAS_CYLINDERS ? groups[member.group].cylinder : (int)NO_CYLINDER;
        if (cylinder != NO_CYLINDER) {
            const float3 direction = xyz(coordinates[cylinder].direction);
            const CylinderSums terms =
                cylinder_terms(direction, cylinder_radius, member.share,
                               shortest_image(cell, xyz(positions[slot]) - group->base));
            force = cylinder_gradient(direction, group->sums, terms) * -measures[cylinder].force;
        }
        add_force(forces, slot, force);
    }
}
