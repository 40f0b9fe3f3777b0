// The pairs within the cut-off that have a perturbed atom. A work-item takes one member of one
// entry at a time.
#pragma once

#include "kernels/alchemy/scene.h"
#include "kernels/search/entry.h"

typedef struct {
    GLOBAL const PerturbedEntry* entries;
    int count;
    GLOBAL const AtomStates* atom_states;
    GLOBAL const float2* lj_table;
} PairTables;

typedef struct {
    bool is_near;  // otherwise there is no pair, and the rest is zero
    int slot, other;
    float3 separation;
    PairState a, b;
} PerturbedPair;

INLINE PairState pair_in(int state, AtomStates first, AtomStates second,
                         GLOBAL const float2* lj_table) {
    const float2 lj = lj_table[first.type[state] * LJ_TYPES + second.type[state]];
    const PairState pair = {lj.x, lj.y, first.charge[state] * second.charge[state],
                            first.grid_charge[state] * second.grid_charge[state]};
    return pair;
}

INLINE PerturbedPair find_pair(const Scene* scene, PairTables tables, int index) {
    const PairState nothing = {0.0f, 0.0f, 0.0f, 0.0f};
    PerturbedPair pair = {false, 0, 0, make_float3(0.0f, 0.0f, 0.0f), nothing, nothing};
    if (index / CLUSTER_SIZE >= tables.count) return pair;
    const PerturbedEntry found = tables.entries[index / CLUSTER_SIZE];
    const int member = index % CLUSTER_SIZE;
    if ((found.cluster_and_members >> member & 1) == 0) return pair;

    const int slot = (int)(found.cluster_and_members >> CLUSTER_SIZE) * CLUSTER_SIZE + member;
    const float3 separation = xyz(scene->positions[slot]) -
                              xyz(entry_position(found.entry, scene->positions, scene->box));
    if (!(dot(separation, separation) < CUTOFF_SQUARED)) return pair;
    pair.is_near = true;
    pair.slot = slot;
    pair.other = entry_slot(found.entry);
    pair.separation = separation;
    const AtomStates first = tables.atom_states[scene->atom_info[slot].template_atom];
    const AtomStates second = tables.atom_states[scene->atom_info[pair.other].template_atom];
    pair.a = pair_in(0, first, second, tables.lj_table);
    pair.b = pair_in(1, first, second, tables.lj_table);
    return pair;
}

typedef struct {
    MixedPair lj, coulomb;
} PairOutcome;

INLINE PairOutcome pair_at(PerturbedPair pair, GLOBAL const float* lambdas) {
    const PairPhysics physics = {PAIR_PHYSICS};
    PairOutcome outcome;
    outcome.lj = outcome.coulomb = make_mixed_pair(0.0f, 0.0f, 0.0f);
    if (!pair.is_near) return outcome;
    const float r2 = dot(pair.separation, pair.separation);
    outcome.lj =
        perturbed_lennard_jones(&physics, pair.a, pair.b, false, lambdas[LAMBDA_VAN_DER_WAALS], r2);
    outcome.coulomb =
        perturbed_coulomb(&physics, pair.a, pair.b, false, lambdas[LAMBDA_COULOMB], r2);
    return outcome;
}

INLINE void tally_pair_energies(Team team, const Scene* scene, PerturbedPair pair,
                                PairOutcome now) {
    tally(team, scene, LJ_SUM, now.lj.energy);
    tally(team, scene, COULOMB_SUM, now.coulomb.energy);
    tally(team, scene, slope_sums[LAMBDA_VAN_DER_WAALS], now.lj.slope);
    tally(team, scene, slope_sums[LAMBDA_COULOMB], now.coulomb.slope);
    if (ENERGY_GROUPS > 1 && pair.is_near)
        add_to_groups(scene, pair.slot, pair.other, false, now.lj.energy, now.coulomb.energy);
    NO_UNROLL
    for (int state = 0; state < FOREIGN_STATES; ++state) {
        const PairOutcome there = pair_at(pair, scene->foreign_lambdas + state * LAMBDA_PARTS);
        tally(team, scene, FIRST_FOREIGN_SUM + state,
              (there.lj.energy - now.lj.energy) + (there.coulomb.energy - now.coulomb.energy));
    }
}

/// This is work-item `item` of the `items` that share the pairs.
INLINE void add_perturbed_pairs(Team team, const Scene* scene, PairTables tables, int item,
                                int items) {
    for (int first = item - team_lane(); first < tables.count * CLUSTER_SIZE; first += items) {
        const PerturbedPair pair = find_pair(scene, tables, first + team_lane());
        if (TEAM_SIZE == 1 && !pair.is_near) continue;
        const PairOutcome now = pair_at(pair, scene->lambdas);
        const float3 force = (now.lj.force + now.coulomb.force) * pair.separation;
        if (now.lj.force + now.coulomb.force != 0.0f) {
            add_force(scene->forces, pair.slot, force);
            add_force(scene->forces, pair.other, -force);
        }
        Virial virial = no_virial();
        add_to_virial(&virial, pair.separation, force);
        if (WITH_VIRIAL) tally_virial(team, scene, virial);
        if (WITH_ENERGIES) tally_pair_energies(team, scene, pair, now);
    }
}
