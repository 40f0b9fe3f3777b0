// The pull code's potentials. Teams sum parts of the groups, and then every work-group finds the
// coordinates for itself and pushes its share of the atoms. All sums have a fixed order.
//
// `followed` has each group's centre of the step before, for even steps and for odd ones. So a step
// that is computed again finds what it found the first time.

#include "kernels/force_array.h"
#include "kernels/forces/pull_common.h"
#include "kernels/formulas/lambda_parts.h"

#define PULLING_GROUP 128

/// A position takes three loads in turn, so a work-item fetches several at once.
#define MEMBERS_AT_ONCE 4
#define PARTS_AT_ONCE 8

// Kind, three operands and coordinate. The loops over them unroll into the expressions.
CONSTANT int operation_fields[] = {OPERATION_FIELDS};
CONSTANT float operation_numbers[] = {OPERATION_NUMBERS};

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
                   GLOBAL const float4* RESTRICT positions,
                   GLOBAL const float4* RESTRICT velocities, GLOBAL float4* RESTRICT places) {
    const int member = global_id();
    if (member >= member_count) return;
    const int slot = slot_of_atom[members[member].atom];
    const bool is_owned = slot != NO_SLOT && slot < owned_slots;
    const float4 zero = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    places[member] = is_owned ? positions[slot] : zero;
    places[member_count + member] = is_owned ? velocities[slot] : zero;
}

INLINE float3 unit_along(int axis) {
    return make_float3(axis == 0 ? 1.0f : 0.0f, axis == 1 ? 1.0f : 0.0f, axis == 2 ? 1.0f : 0.0f);
}

INLINE bool has_cosines(PullGroupRecord group) {
    return HAS_COSINES && group.cosine_axis != NO_COSINE_AXIS;
}

/// One work-item's share of a group's centre, from the members `first`, `first + stride` and so on.
INLINE float3 sum_members(PullGroupRecord group, int first, int stride, PullCell cell,
                          float3 origin, GLOBAL const PullMemberRecord* members,
                          GLOBAL const int* slot_of_atom, GLOBAL const float4* places) {
    float3 sum = make_float3(0.0f, 0.0f, 0.0f);
    for (; first < group.end_member; first += MEMBERS_AT_ONCE * stride) {
        float4 fetched[MEMBERS_AT_ONCE];
        UNROLL
        for (int k = 0; k < MEMBERS_AT_ONCE; ++k) {
            const int member = min(first + k * stride, group.reference_member);  // has no share
            fetched[k] = with_w(place_of_member(member, members, slot_of_atom, places),
                                members[member].share);
        }
        UNROLL
        for (int k = 0; k < MEMBERS_AT_ONCE; ++k) {
            const float3 place = xyz(fetched[k]);
            sum += fetched[k].w * (has_cosines(group)
                                       ? place_on_circle(cell, unit_along(group.cosine_axis), place)
                                       : shortest_image(cell, place - origin));
        }
    }
    return sum;
}

/// A team that sums a part of a cylinder first finds the whole pulled group's centre.
JOINABLE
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
    const long now = status->step + step_offset;
    const int part = min(team_id(), part_count - 1);
    const PullCell cell = load_pull_cell(box);
    const PullGroupRecord own = groups[group_of_part[part]];
    const bool is_cylinder = HAS_CYLINDERS && own.cylinder != NO_CYLINDER;
    const int own_first = own.first_member + (part - own.first_part) * TEAM_SIZE + team_lane();
    const int own_stride = (own.end_part - own.first_part) * TEAM_SIZE;

    const int index = is_cylinder ? coordinates[own.cylinder].groups[1] : group_of_part[part];
    const PullGroupRecord group = groups[index];
    const bool follows = FOLLOWS_CENTRES && group.end_member - group.first_member > 1;
    float3 origin = follows
                        ? xyz(followed[(int)(now & 1) * group_total + index])
                        : place_of_member(group.reference_member, members, slot_of_atom, places);
    const float3 offset = team_sum_vector(
        team, sum_members(group, is_cylinder ? group.first_member + team_lane() : own_first,
                          is_cylinder ? TEAM_SIZE : own_stride, cell, origin, members, slot_of_atom,
                          places));

    CylinderSums sums = no_cylinder_sums();
#if HAS_CYLINDERS
    const PullRule rule =
        load_rule(&coordinates[max(own.cylinder, 0)], (float)(now - timing->first_step));
    if (is_cylinder) origin = cylinder_base(rule, origin + offset);
    for (int member = own_first; member < (is_cylinder ? own.end_member : 0);
         member += own_stride) {
        const float3 place = place_of_member(member, members, slot_of_atom, places);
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

INLINE PullCentre join_parts(PullGroupRecord group, PullCell cell,
                             GLOBAL const PullPartRecord* parts,
                             GLOBAL const PullCoordinateRecord* coordinates) {
    PullCentre joined;
    joined.force = joined.base = joined.mean_on_circle = make_float3(0.0f, 0.0f, 0.0f);
    joined.sums = no_cylinder_sums();
    if (group.first_part < group.end_part) joined.base = xyz(parts[group.first_part].origin);
    float4 first = make_float4(0.0f, 0.0f, 0.0f, 0.0f), second = first;
    for (int part = group.first_part; part < group.end_part; part += PARTS_AT_ONCE) {
        UNROLL
        for (int k = 0; k < PARTS_AT_ONCE; ++k) {
            GLOBAL const PullPartRecord* record = &parts[min(part + k, group.end_part - 1)];
            const float counts = part + k < group.end_part ? 1.0f : 0.0f;
            first += counts * record->first;
            if (HAS_CYLINDERS) second += counts * record->second;
        }
    }
    joined.offset = xyz(first);
    if (has_cosines(group)) {
        joined.mean_on_circle = xyz(first);
        joined.base = cosine_centre(cell, unit_along(group.cosine_axis), xyz(first));
        joined.offset = make_float3(0.0f, 0.0f, 0.0f);
    }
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

/// Completes the measures, and returns the energy and its derivative by lambda.
INLINE float2 find_pull_forces(int coordinate_count, GLOBAL const PullCoordinateRecord* coordinates,
                               float steps_taken, float time, float lambda,
                               GLOBAL PullMeasure* measures) {
    PullResult results[OPERATION_COUNT + 1];
    float loads[OPERATION_COUNT + 1];
    UNROLL
    for (int index = 0; index < OPERATION_COUNT; ++index) {
        evaluate_pull_step(load_operation(index), index, time, results, measures);
        loads[index] = 0.0f;
    }
    float energy = 0.0f, slope = 0.0f;
    for (int index = 0; index < coordinate_count; ++index) {
        float force;
        PullRule rule = load_rule(&coordinates[index], steps_taken);
        if (IS_PERTURBED) {
            rule.k += lambda * coordinates[index].k_slope;
            slope += pull_slope(rule, coordinates[index].k_slope, measures[index].value);
        }
        energy += pull_potential(rule, measures[index].value, &force);
        measures[index].force = force;
    }
    UNROLL
    for (int index = OPERATION_COUNT - 1; index >= 0; --index)
        hand_down_pull_force(load_operation(index), index, results, loads, measures);
    return make_float2(energy, slope);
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

INLINE float3 force_on_member(PullMemberRecord member, GLOBAL const float4* position, PullCell cell,
                              float cylinder_radius, GLOBAL const PullGroupRecord* groups,
                              GLOBAL const PullCoordinateRecord* coordinates,
                              GLOBAL const PullCentre* centres,
                              GLOBAL const PullMeasure* measures) {
    const PullGroupRecord group = groups[member.group];
    GLOBAL const PullCentre* centre = &centres[member.group];
    if (HAS_CYLINDERS && group.cylinder != NO_CYLINDER) {
        const float3 direction = xyz(coordinates[group.cylinder].direction);
        const CylinderSums terms =
            cylinder_terms(direction, cylinder_radius, member.share,
                           shortest_image(cell, xyz(*position) - centre->base));
        return cylinder_gradient(direction, centre->sums, terms) * -measures[group.cylinder].force;
    }
    if (!has_cosines(group)) return centre->force * member.share;
    const float3 on_circle = place_on_circle(cell, unit_along(group.cosine_axis), xyz(*position));
    return centre->force * (member.share * cosine_weight(centre->mean_on_circle, on_circle));
}

JOINABLE
KERNEL(PULLING_GROUP)
void pull_forces(int member_count, int group_total, int coordinate_count, int step_offset,
                 int row_interval, int adds_virial, int adds_energy, int energy_sum, int slope_sum,
                 float cylinder_radius, GLOBAL const PullGroupRecord* RESTRICT groups,
                 GLOBAL const PullMemberRecord* RESTRICT members,
                 GLOBAL const PullCoordinateRecord* RESTRICT coordinates,
                 GLOBAL const PullClockRecord* RESTRICT timing,
                 GLOBAL const PullPartRecord* RESTRICT parts, GLOBAL PullCentre* all_centres,
                 GLOBAL PullMeasure* all_measures, GLOBAL float4* followed,
                 GLOBAL PullReadingRecord* RESTRICT readings, int owned_slots,
                 GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const DeviceBox* RESTRICT box, GLOBAL Status* status,
                 GLOBAL const float* RESTRICT lambdas, GLOBAL Force* RESTRICT forces,
                 GLOBAL long* RESTRICT potential_sums) {
    GLOBAL PullCentre* centres = all_centres + group_id() * group_total;
    GLOBAL PullMeasure* measures = all_measures + group_id() * coordinate_count;
    const long now = status->step + step_offset;
    const float steps_taken = (float)(now - timing->first_step);
    const PullCell cell = load_pull_cell(box);
    const bool keeps_records = group_id() == 0 && !is_halted(status);

    for (int index = local_id(); index < group_total; index += PULLING_GROUP) {
        const PullCentre joined = join_parts(groups[index], cell, parts, coordinates);
        centres[index] = joined;
        if (FOLLOWS_CENTRES && keeps_records)
            followed[(int)((now + 1) & 1) * group_total + index] =
                with_w(joined.base + joined.offset, 0.0f);
    }
    group_barrier();

    for (int index = local_id(); index < coordinate_count; index += PULLING_GROUP)
        measures[index] = measure_coordinate(&coordinates[index], steps_taken, cell, centres);
    group_barrier();

    if (local_id() == 0) {
        const float time = timing->first_time + timing->time_step * steps_taken;
        const float lambda = IS_PERTURBED ? lambdas[LAMBDA_RESTRAINT] : 0.0f;
        const float2 energy =
            find_pull_forces(coordinate_count, coordinates, steps_taken, time, lambda, measures);
        Virial virial = no_virial();
        for (int index = 0; index < coordinate_count; ++index) {
            GLOBAL const PullMeasure* measure = &measures[index];
            push_centres(&coordinates[index], measure, centres, &virial);
            const int fault = pull_fault(measure->fault, measure->value, measure->force);
            if (keeps_records && fault != PULL_IS_SOUND)
                halt(status, HALT_PULL_FAULT, step_offset, index * PULL_FAULT_COUNT + fault);
        }
        if (keeps_records && adds_energy) {
            add_to_sum(potential_sums, energy_sum, energy.x);
            if (IS_PERTURBED) add_to_sum(potential_sums, slope_sum, energy.y);
        }
        if (keeps_records && adds_virial) add_pull_virial(potential_sums, virial);
    }
    group_barrier();

    const bool has_readings = keeps_records && (adds_energy || has_row(now, row_interval));
    const int written = has_readings ? coordinate_count : 0;
    for (int index = local_id(); index < written; index += PULLING_GROUP) {
        write_reading(&coordinates[index], &measures[index], centres,
                      &readings[row_of(now, row_interval) * coordinate_count + index]);
    }

    for (int first = global_id(); first < member_count; first += MEMBERS_AT_ONCE * global_size()) {
        PullMemberRecord fetched[MEMBERS_AT_ONCE];
        int slots[MEMBERS_AT_ONCE];
        float3 pushes[MEMBERS_AT_ONCE];
        UNROLL
        for (int k = 0; k < MEMBERS_AT_ONCE; ++k) {
            fetched[k] = members[min(first + k * global_size(), member_count - 1)];
            slots[k] = slot_of_atom[fetched[k].atom];
            pushes[k] = force_on_member(fetched[k], &positions[max(slots[k], 0)], cell,
                                        cylinder_radius, groups, coordinates, centres, measures);
        }
        UNROLL
        for (int k = 0; k < MEMBERS_AT_ONCE; ++k) {
            const bool is_pushed = first + k * global_size() < member_count &&
                                   slots[k] != NO_SLOT && slots[k] < owned_slots;
            if (is_pushed && fetched[k].share != 0.0f) add_force(forces, slots[k], pushes[k]);
        }
    }
}
