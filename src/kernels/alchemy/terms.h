// The terms of model/perturbed_terms.h. A work-item takes one, if its rank owns the first atom.
#pragma once

#include "kernels/alchemy/scene.h"
#include "kernels/status.h"

typedef struct {
    GLOBAL const PerturbedTermRecord* records;
    int count, owned_slots;
    GLOBAL const float* splines;
} TermTables;

typedef struct {
    bool is_own;
    int atom_count, part;
    int slots[PERTURBED_ATOMS];
    float3 link[MAX_LINKS];
    TwoStates states;
} LoadedTerm;

INLINE void link_to_references(LoadedTerm* term, Cell cell, float3 position, float lambda) {
    const float3 in_a = restraint_reference(term->states.a, cell.a, cell.b, cell.c);
    term->link[1] = restraint_reference(term->states.b, cell.a, cell.b, cell.c) - in_a;
    const float3 moved = lambda * term->link[1];
    term->link[0] = nearest_image(cell, position - in_a - moved) + moved;
}

INLINE void load_term(LoadedTerm* term, const Scene* scene,
                      GLOBAL const PerturbedTermRecord* record) {
    term->atom_count = record->atom_count;
    term->states.form = record->form;
    term->states.kind = record->kind;
    UNROLL
    for (int k = 0; k < PERTURBED_PARAMETERS; ++k) {
        term->states.a[k] = record->a[k];
        term->states.b[k] = record->b[k];
    }
    // A shorter term repeats its last atom, so its further links are zero.
    const Cell cell = load_cell(scene->box);
    float3 position[PERTURBED_ATOMS];
    UNROLL
    for (int k = 0; k < PERTURBED_ATOMS; ++k) {
        term->slots[k] = scene->slot_of_atom[record->atoms[k]];
        position[k] = xyz(scene->positions[term->slots[k]]);
        if (k > 0) term->link[k - 1] = nearest_image(cell, position[k] - position[k - 1]);
    }
    term->link[PERTURBED_ATOMS - 1] = make_float3(0.0f, 0.0f, 0.0f);
    if (record->form == FORM_RESTRAINT)
        link_to_references(term, cell, position[0], scene->lambdas[term->part]);
}

INLINE TermOutcome term_at(const LoadedTerm* term, const Scene* scene, TermTables tables,
                           GLOBAL const float* lambdas) {
    const PairPhysics physics = {PAIR_PHYSICS}, listed_physics = {LISTED_PAIR_PHYSICS};
    const int possible_kinds[] = {IS_PERTURBED_KIND};
    const TermSetting setting = {&physics, &listed_physics, possible_kinds, tables.splines,
                                 scene->box->inverse.w};
    return perturbed_term(&setting, &term->states, lambdas[term->part], lambdas[LAMBDA_COULOMB],
                          term->link);
}

INLINE void apply_term(const LoadedTerm* term, const TermOutcome* now, const Scene* scene,
                       Virial* virial) {
    float3 from_before = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int k = 0; k < PERTURBED_ATOMS; ++k) {
        if (k < term->atom_count)
            add_force(scene->forces, term->slots[k], now->gradient[k] + from_before);
        from_before = -now->gradient[k];
        if (k + 1 < term->atom_count) add_to_virial(virial, term->link[k], from_before);
    }
    add_to_diagonal(virial, now->virial_diagonal);
}

INLINE void add_term_energies(const LoadedTerm* term, const TermOutcome* now, const Scene* scene,
                              GLOBAL const PerturbedTermRecord* record) {
    if (record->own_sum != NO_SUM) add_to_sum(scene->sums, record->own_sum, now->own.energy);
    if (record->coulomb_sum != NO_SUM)
        add_to_sum(scene->sums, record->coulomb_sum, now->coulomb.energy);
    add_to_sum(scene->sums, slope_sums[term->part], now->own.slope);
    add_to_sum(scene->sums, slope_sums[LAMBDA_COULOMB], now->coulomb.slope);
    if (ENERGY_GROUPS > 1 && record->is_group_pair) {
        add_to_groups(scene, term->slots[0], term->slots[1], record->form == FORM_SOFT_PAIR,
                      now->own.energy, now->coulomb.energy);
    }
}

INLINE void add_perturbed_term(Team team, const Scene* scene, TermTables tables, int index,
                               GLOBAL Status* status, int step_offset) {
    GLOBAL const PerturbedTermRecord* record = tables.records + min(index, tables.count - 1);
    const int owner = scene->slot_of_atom[record->atoms[0]];
    LoadedTerm term;
    term.is_own = index < tables.count && owner != NO_SLOT && owner < tables.owned_slots;
    term.part = record->part;
    Virial virial = no_virial();
    Share own = make_share(0.0f, 0.0f), coulomb = own;
    if (term.is_own) {
        load_term(&term, scene, record);
        const TermOutcome now = term_at(&term, scene, tables, scene->lambdas);
        apply_term(&term, &now, scene, &virial);
        if (WITH_ENERGIES) add_term_energies(&term, &now, scene, record);
        if (record->form == FORM_CHAIN &&
            leaves_its_table(0, record->kind, term.states.a, term.link))
            halt(status, HALT_BEYOND_TABLE, step_offset, record->atoms[0]);
        own = now.own;
        coulomb = now.coulomb;
    }
    if (WITH_VIRIAL) tally_virial(team, scene, virial);
    NO_UNROLL
    for (int state = 0; state < (WITH_ENERGIES ? FOREIGN_STATES : 0); ++state) {
        float gain = 0.0f;
        if (term.is_own) {
            const TermOutcome there =
                term_at(&term, scene, tables, scene->foreign_lambdas + state * LAMBDA_PARTS);
            gain = (there.own.energy - own.energy) + (there.coulomb.energy - coulomb.energy);
        }
        tally(team, scene, FIRST_FOREIGN_SUM + state, gain);
    }
}
