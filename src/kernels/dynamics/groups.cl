// Listing the update groups, and their constraints outside an ordinary step.
#include "kernels/dynamics/groups.h"
#include "kernels/dynamics/virial.h"
#include "kernels/status.h"

INLINE int member_slot(GLOBAL const int* slot_of_atom, int leader, int offset) {
    return offset == 0 ? NO_SLOT : slot_of_atom[leader + offset];
}

/// Appends each leader's group to its list. A team's entries stay together and in the order of
/// their slots, so neighbours in the list are neighbours in memory.
KERNEL(TEAM_GROUP(128))
void list_groups(GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const int* RESTRICT slot_of_atom,
                 GLOBAL const GroupTemplate* RESTRICT templates, GLOBAL int* RESTRICT list_ends,
                 GLOBAL int4* RESTRICT entries, GLOBAL float4* RESTRICT lengths,
                 GLOBAL float4* RESTRICT length_changes, int owned_slots) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    const int atom = slot < owned_slots ? atom_info[slot].atom : NO_ATOM;
    GLOBAL const GroupTemplate* led =
        templates + (atom == NO_ATOM ? 0 : atom_info[slot].template_atom);
    const int own_list = atom == NO_ATOM ? NO_LIST : led->list;

    int place = 0;
    UNROLL
    for (int list = 0; list < GROUP_LISTS; ++list) {
        const TeamMask votes = team_ballot(team, own_list == list);
        int first = 0;
        if (team_lane() == 0 && votes != 0)
            first = atomic_add_int(&list_ends[list], count_votes(votes));
        first = team_shuffle_int(team, first, 0);
        if (own_list == list) place = first + count_votes_before(votes);
    }
    if (own_list == NO_LIST) return;

    int last = member_slot(slot_of_atom, atom, led->offset[2]);
    if (own_list == LIST_OF_WATERS) last = water_mark(last);
    if (own_list == LIST_OF_COUPLED_ATOMS) last = COUPLED_MARK;
    entries[place] = make_int4(slot, member_slot(slot_of_atom, atom, led->offset[0]),
                               member_slot(slot_of_atom, atom, led->offset[1]), last);
    lengths[place] = led->lengths;
    if (PERTURBS_LENGTHS) length_changes[place] = led->length_changes;
}

/// Changes rates so that positions + time * rates meet the constraints of waters and stars; with a
/// time of zero, so that no length changes.
KERNEL(128)
void constrain_groups(GLOBAL const int4* RESTRICT entries, GLOBAL const float4* RESTRICT lengths,
                      GLOBAL const float4* RESTRICT length_changes,
                      GLOBAL const float* RESTRICT lambdas, float lambda_ahead,
                      GLOBAL const float4* RESTRICT positions, GLOBAL float4* RESTRICT rates,
                      GLOBAL const AtomInfo* RESTRICT atom_info,
                      GLOBAL const DeviceBox* RESTRICT box,
                      GLOBAL const DrivingParameters* RESTRICT driving, GLOBAL Status* status,
                      float time, int are_velocities, float frozen_share, int holds_frozen,
                      int must_hold, int step_offset) {
    const int4 entry = entries[global_id()];
    const int list = list_of(entry);
    if ((list != LIST_OF_STARS && list != LIST_OF_WATERS) || is_halted(status)) return;
    Group group;
    load_group(&group, list, entry, lengths[global_id()], positions, rates, box);
    load_lengths(&group, length_changes + global_id(), lambda_of_lengths(lambdas, lambda_ahead));
    load_freezing(&group, atom_info, frozen_share);
    if (are_velocities) load_flow(&group, driving, box);
    if (!constrain_rates(&group, time == 0.0f, time, group.rate, false, 0)) {
        if (must_hold) halt(status, HALT_CONSTRAINT_FAILURE, step_offset, atom_info[entry.x].atom);
        return;
    }
    if (holds_frozen) hold_frozen(&group, group.rate);
    store_rates(&group, rates);
}

/// Sums the errors of the stars' lengths. With a `virial_factor`, it also adds the virial of what
/// projecting the rates would take from them. The order of the list varies, so a `deterministic`
/// run may not sum floats over it.
KERNEL(TEAM_GROUP(128))
void measure_groups(GLOBAL const int4* RESTRICT entries, GLOBAL const float4* RESTRICT lengths,
                    GLOBAL const float4* RESTRICT length_changes,
                    GLOBAL const float* RESTRICT lambdas, float lambda_ahead,
                    GLOBAL const float4* RESTRICT positions, GLOBAL const float4* RESTRICT rates,
                    GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const DeviceBox* RESTRICT box,
                    GLOBAL const Status* RESTRICT status, GLOBAL long* potential_sums,
                    float virial_factor, int deterministic) {
    DECLARE_TEAM(team);
    const int4 entry = entries[global_id()];
    const int list = list_of(entry);
    float errors = 0.0f;
    Impulses impulses = no_impulses();
    if ((list == LIST_OF_STARS || list == LIST_OF_WATERS) && !is_halted(status)) {
        Group group;
        load_group(&group, list, entry, lengths[global_id()], positions, rates, box);
        load_lengths(&group, length_changes + global_id(),
                     lambda_of_lengths(lambdas, lambda_ahead));
        UNROLL
        for (int arm = 0; arm < GROUP_ARMS; ++arm) {
            if (list != LIST_OF_STARS || arm + 1 >= group.rigid.size) continue;
            errors += squared_parts(relative_error(group.rigid.arm[arm], group.rigid.length[arm]));
        }
        if (virial_factor != 0.0f) {
            load_freezing(&group, atom_info, 0.0f);
            constrain_rates(&group, true, 0.0f, group.rate, true, &impulses);
        }
    }

    const bool adds = deterministic || team_lane() == 0;
    const float team_errors = team_sum(team, errors);
    if (adds)
        add_to_sum(potential_sums, SUM_CONSTRAINT_ERRORS, deterministic ? errors : team_errors);
    UNROLL
    for (int element = 0; element < TRIANGLE_SIZE; ++element) {
        const float own = virial_factor * impulses.moment.at[element];
        const float of_team = team_sum(team, own);
        if (adds) add_to_virial_sums(potential_sums, element, deterministic ? own : of_team);
    }
}
