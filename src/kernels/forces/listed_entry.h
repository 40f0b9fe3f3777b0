// One entry of the lists of fused terms, from its slots to its forces and sums.
#pragma once

#include "kernels/forces/fused_term.h"
#include "kernels/status.h"

typedef struct {
    GLOBAL const int* RESTRICT fifth_slots;
    GLOBAL const float4* RESTRICT coefficient_rows;
    GLOBAL const float* RESTRICT splines;
    GLOBAL const AtomInfo* RESTRICT atom_info;
    GLOBAL const float4* RESTRICT positions;
    GLOBAL long* RESTRICT sums;
    GLOBAL Status* status;
    int step_offset;
    Cell cell;
} ListedScene;

CONSTANT int sum_of_kind[] = {SUM_OF_KIND};

INLINE void team_add_energies(Team team, GLOBAL long* sums, int main_kind, FusedEnergies fused) {
    // Unrolled, only the kinds in use remain. PoCL miscompiles a loop that skips its barriers.
    UNROLL
    for (int kind = 0; kind < TERM_KINDS; ++kind) {
        if (sum_of_kind[kind] == NO_SUM) continue;
        float energy = kind == main_kind ? fused.main : 0.0f;
        energy = kind == ANGLE_KIND ? fused.angle : energy;
        energy = kind == BOND_KIND ? fused.bond : energy;
        energy = kind == TERM_pair ? fused.lj_14 : energy;
        team_add_to_sum(team, sums, sum_of_kind[kind], energy);
    }
    if (COULOMB_14_SUM != NO_SUM) team_add_to_sum(team, sums, COULOMB_14_SUM, fused.coulomb_14);
}

INLINE void add_group_energies(GLOBAL long* sums, AtomInfo first, AtomInfo last,
                               FusedEnergies energies) {
    const int pair = group_pair_sums(first.energy_group, last.energy_group, ENERGY_GROUPS);
    add_to_sum(sums, pair + GROUP_LJ_14, energies.lj_14);
    add_to_sum(sums, pair + GROUP_COULOMB_14, energies.coulomb_14);
}

INLINE FusedEnergies apply_entry(const ListedScene* scene, int index, TermLayout layout,
                                 int4 four_slots, GLOBAL Force* forces, Virial* virial) {
    const int fifth = MOST_ATOMS == 5 && layout.atoms == 5 ? scene->fifth_slots[index] : 0;
    const int slots[] = {four_slots.x, four_slots.y, four_slots.z, four_slots.w, fifth};
    float3 link[MAX_LINKS], gradient[MAX_LINKS];
    UNROLL
    for (int k = 0; k < MAX_LINKS; ++k) gradient[k] = make_float3(0.0f, 0.0f, 0.0f);
    load_links(layout.atoms, slots, scene->positions, scene->cell, link);
    const FusedEnergies energies =
        compute_fused_term(layout, scene->coefficient_rows, scene->splines, link, gradient);
    apply_gradients(layout.atoms, slots, link, gradient, forces, virial);
    if (energies.has_no_value)
        halt(scene->status, HALT_BEYOND_TABLE, scene->step_offset, scene->atom_info[slots[0]].atom);
    if (WITH_ENERGIES && ENERGY_GROUPS > 1 && (layout.attached & ATTACHED_PAIR)) {
        const int last = layout.atoms == 4 ? slots[3] : slots[1];
        add_group_energies(scene->sums, scene->atom_info[slots[0]], scene->atom_info[last],
                           energies);
    }
    return energies;
}
