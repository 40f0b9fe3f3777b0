// All forces that depend on lambda but the mesh's, in one launch. Its work-items are divided, in
// whole groups, among the terms, the pairs and waves of changed charges, and the pairs.
#include "kernels/alchemy/pairs.h"
#include "kernels/alchemy/terms.h"
#if ONE_TRANSFORM
#include "kernels/alchemy/charge_changes.h"
#endif

/// Groups of 128 join the mesh's gathering. With energies that costs a step of 47,039 atoms 13 us
/// on an H200, since large groups with many registers wait for room beside the pairs.
JOINABLE
KERNEL(TEAM_GROUP(WITH_ENERGIES ? 64 : 128))
void perturbed_forces(
    GLOBAL const float4* RESTRICT positions, GLOBAL const AtomInfo* RESTRICT atom_info,
    GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const DeviceBox* RESTRICT box,
    GLOBAL const float* RESTRICT lambdas, GLOBAL const float* RESTRICT foreign_lambdas,
    GLOBAL Force* forces, GLOBAL long* potential_sums, GLOBAL Status* status, int step_offset,
    GLOBAL const PerturbedTermRecord* RESTRICT terms, int term_count, int owned_slots,
    GLOBAL const float* RESTRICT splines, GLOBAL const ChargeChange* RESTRICT changes,
    int change_count, GLOBAL const float* RESTRICT potential,
    GLOBAL const PerturbedEntry* RESTRICT entries, GLOBAL const int* RESTRICT entry_count, int room,
    GLOBAL const AtomStates* RESTRICT atom_states, GLOBAL const float2* RESTRICT lj_table,
    int changes_begin, int waves_begin, int pairs_begin) {
    DECLARE_TEAM(team);
    const Scene scene = {positions, atom_info,       slot_of_atom, box,
                         lambdas,   foreign_lambdas, forces,       potential_sums};
    const int item = global_id();
    if (item < changes_begin) {
        const TermTables tables = {terms, term_count, owned_slots, splines};
        add_perturbed_term(team, &scene, tables, item, status, step_offset);
    } else if (item >= pairs_begin) {
        const PairTables tables = {entries, min(*entry_count, room), atom_states, lj_table};
        add_perturbed_pairs(team, &scene, tables, item - pairs_begin, global_size() - pairs_begin);
    }
#if ONE_TRANSFORM
    const ChangeTables tables = {changes, change_count, potential};
    if (item >= changes_begin && item < waves_begin) {
        add_changed_pair(team, &scene, tables, item - changes_begin);
    } else if (item >= waves_begin && item < pairs_begin) {
        add_changed_waves(team, &scene, tables, (item - waves_begin) / TEAM_SIZE,
                          (pairs_begin - waves_begin) / TEAM_SIZE);
    }
#endif
}
