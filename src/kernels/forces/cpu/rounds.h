#pragma once

// A round meets a cluster with two entries of its row. Rounds go through short loops in batches,
// since one long loop would leave the processor waiting on its chain of dependencies. Each loop is
// a function that is not inlined, which gives it all the registers.

#include "kernels/eight_atoms.h"
#include "kernels/forces/cpu/lanes.h"
#include "kernels/forces/cpu/private_forces.h"

enum { BATCH_ROUNDS = 32 };

typedef struct {
    GLOBAL const DeviceBox* box;
    GLOBAL const float4* positions;
    GLOBAL const int* lj_types;
    GLOBAL const float2* lj_table;
    GLOBAL const float* grid_charges;
} Inputs;

typedef struct {
    int first_slot;
    Lanes3 positions;
    Lanes charges;  // with the prefactor
    Lanes grid_charges;
    GLOBAL const uint* entries;
    GLOBAL const uint* masks;
    int masked, size;
} Cluster;

/// A cluster's parameters with each type of partner, looked up when it first meets that type.
typedef struct {
    float8 six_c6[LJ_TYPES], twelve_c12[LJ_TYPES];
    int first_slot[LJ_TYPES];
} Parameters;

typedef struct {
    Lanes3 forces;
    float8 virial_x, virial_y, virial_z;  // of the two partners
    Lanes coulomb_energy, lj_energy;
} Totals;

typedef struct {
    Lanes3 separations;
    Lanes value;  // r^2, until the force over r replaces it
    float8 partners;
} Round;

typedef struct {
    Round round[BATCH_ROUNDS];
    int lj_types[2 * BATCH_ROUNDS];
    int first;  // its place in the row
    GLOBAL const uint* entries;
} Batch;

INLINE Lanes3 separations(const Cluster* cluster, float8 partners) {
    const Lanes3 own = cluster->positions, other = positions_by_partner(partners);
    const Lanes3 d = {own.x - other.x, own.y - other.y, own.z - other.z};
    return d;
}

INLINE int prepare_type(Parameters* parameters, Inputs inputs, int first_slot, uint partner) {
    const int type = inputs.lj_types[partner];
    if (parameters->first_slot[type] != first_slot) {
        parameters->first_slot[type] = first_slot;
        UNROLL
        for (int i = 0; i < CLUSTER_SIZE; ++i) {
            const float2 lj = inputs.lj_table[inputs.lj_types[first_slot + i] * LJ_TYPES + type];
            ((float*)&parameters->six_c6[type])[i] = lj.x;
            ((float*)&parameters->twelve_c12[type])[i] = lj.y;
        }
    }
    return type;
}

NOT_INLINE void look_up_types(Batch* RESTRICT batch, Parameters* RESTRICT parameters,
                              const Inputs* RESTRICT inputs, int first_slot, int rounds) {
    NO_UNROLL
    for (int at = 0; at < 2 * rounds; ++at) {
        const uint slot = entry_slot(batch->entries[at]);
        batch->lj_types[at] = prepare_type(parameters, *inputs, first_slot, slot);
    }
}

NOT_INLINE void measure_batch(Batch* RESTRICT batch, const Cluster* RESTRICT cluster,
                              const Inputs* RESTRICT inputs, int rounds) {
    GLOBAL const uint* entries = batch->entries;
    NO_UNROLL
    for (Round* round = batch->round; round < batch->round + rounds; ++round, entries += 2) {
        const float8 partners = images_of(entries[0], entries[1], inputs->positions, inputs->box);
        const Lanes3 d = separations(cluster, partners);
        if (HAS_CHARGES) round->partners = partners;
        round->separations = d;
        round->value = squared_distance(d);
    }
}

INLINE Pair make_pair(const Batch* batch, int round, const Cluster* cluster,
                      const Parameters* parameters, Inputs inputs, const int part) {
    const bool has_types = part != CHARGE_ONLY && !UNIFORM_LJ;
    const int one = has_types ? batch->lj_types[2 * round] : 1;
    const int other = has_types ? batch->lj_types[2 * round + 1] : 1;
    Pair pair = {cluster->charges * charges_by_partner(batch->round[round].partners),
                 (Lanes)(UNIFORM_SIX_C6), (Lanes)(UNIFORM_TWELVE_C12), (Lanes)(0.0f), (int16)(0)};
    if (has_types) {
        pair.six_c6 = by_atom(parameters->six_c6[one], parameters->six_c6[other]);
        pair.twelve_c12 = by_atom(parameters->twelve_c12[one], parameters->twelve_c12[other]);
    }
    if (LJ_PME && part != CHARGE_ONLY) {
        pair.grid_c6 = cluster->grid_charges *
                       by_partner(inputs.grid_charges[one], inputs.grid_charges[other]);
    }
    return pair;
}

INLINE int16 masks_by_partner(const Cluster* cluster, int at) {
    const int4 one = (int4)((int)cluster->masks[at]);
    const int4 other = (int4)(at + 1 < cluster->masked ? (int)cluster->masks[at + 1] : 0);
    return (int16)(one, other, one, other);
}

INLINE void evaluate_rounds(Batch* batch, const Cluster* cluster, const Parameters* parameters,
                            Inputs inputs, Totals* totals, int rounds, const int part) {
    NO_UNROLL
    for (int round = 0; round < rounds; ++round) {
        const Lanes r2 = batch->round[round].value;
        Pair pair = make_pair(batch, round, cluster, parameters, inputs, part);
        int16 counts = r2 < CUTOFF_SQUARED;
        if (part == MASKED) {
            const int16 masks = masks_by_partner(cluster, batch->first + 2 * round);
            pair.excluded = (masks & (LANE_ATOM_BITS * (int)MASK_EXCLUDED)) != 0;
            counts &= (masks & (LANE_ATOM_BITS * (int)MASK_ABSENT)) == 0;
        }
        const Interaction result = interact(pair, r2, part != CHARGE_ONLY);
        batch->round[round].value = counts ? result.force : 0.0f;
        if (WITH_ENERGIES) {
            totals->coulomb_energy += counts ? result.coulomb_energy : 0.0f;
            totals->lj_energy += counts ? result.lj_energy : 0.0f;
        }
    }
}

NOT_INLINE void evaluate_batch(Batch* RESTRICT batch, const Cluster* RESTRICT cluster,
                               const Parameters* RESTRICT parameters, const Inputs* RESTRICT inputs,
                               Totals* RESTRICT totals, int rounds, int part) {
    if (part == MASKED) {
        evaluate_rounds(batch, cluster, parameters, *inputs, totals, rounds, MASKED);
    } else if (part == LENNARD_JONES || !HAS_CHARGE_ONLY_ATOMS) {
        evaluate_rounds(batch, cluster, parameters, *inputs, totals, rounds, LENNARD_JONES);
    } else {
        evaluate_rounds(batch, cluster, parameters, *inputs, totals, rounds, CHARGE_ONLY);
    }
}

NOT_INLINE void apply_batch(const Batch* RESTRICT batch, GLOBAL Force* RESTRICT forces,
                            GLOBAL int* RESTRICT touched, Totals* RESTRICT totals, int rounds) {
    const WorkerForces own = {forces, touched};
    GLOBAL const uint* entries = batch->entries;
    NO_UNROLL
    for (const Round* round = batch->round; round < batch->round + rounds; ++round, entries += 2) {
        const Lanes3 d = round->separations;
        const Lanes3 on_atoms = {round->value * d.x, round->value * d.y, round->value * d.z};
        totals->forces.x += on_atoms.x;
        totals->forces.y += on_atoms.y;
        totals->forces.z += on_atoms.z;
        const float8 by_partners = sum_over_atoms(on_atoms);
        add_worker_force(own, entry_slot(entries[0]), -by_partners.lo);
        add_worker_force(own, entry_slot(entries[1]), -by_partners.hi);
        if (WITH_VIRIAL) {
            totals->virial_x += d.x.s00004444 * by_partners;
            totals->virial_y += d.y.s00004444 * by_partners;
            totals->virial_z += d.z.s00004444 * by_partners;
        }
    }
}
