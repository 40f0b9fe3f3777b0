// Short-range forces on a CPU. Each core has one worker, which takes a contiguous range of clusters.
// A round meets a cluster with two entries of its row. Rounds go through three short loops in
// batches, since one long loop would leave the processor waiting on its chain of dependencies.
// Each loop is a function that is not inlined, which gives it all the registers.
#include "kernels/eight_atoms.h"
#include "kernels/forces/cpu/lanes.h"
#include "kernels/forces/cpu/private_forces.h"
#include "kernels/sums.h"

enum { BATCH_ROUNDS = 32 };

/// What a cluster costs besides its entries, in entries.
enum { CLUSTER_COST = 16 };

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

INLINE int size_of_row(RowSizes row) {
    return row.masked + row.lennard_jones + row.charge_only;
}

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
        if (OUTPUTS == WITH_ENERGIES) {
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
        if (OUTPUTS != FORCES_ONLY) {
            totals->virial_x += d.x.s00004444 * by_partners;
            totals->virial_y += d.y.s00004444 * by_partners;
            totals->virial_z += d.z.s00004444 * by_partners;
        }
    }
}

INLINE Cluster load_cluster(Inputs inputs, int index, RowSizes sizes, GLOBAL const uint* entries,
                            GLOBAL const uint* masks) {
    const int first = index * CLUSTER_SIZE;
    const EightAtoms atoms = load_eight_atoms(inputs.positions + first);
    float8 grid_charges = (float8)(0.0f);
    if (LJ_PME) {
        UNROLL
        for (int i = 0; i < CLUSTER_SIZE; ++i) {
            grid_charges[i] = inputs.grid_charges[inputs.lj_types[first + i]];
        }
    }
    const Cluster cluster = {
        first,
        {by_atom(atoms.x, atoms.x), by_atom(atoms.y, atoms.y), by_atom(atoms.z, atoms.z)},
        by_atom(atoms.w, atoms.w) * COULOMB_PREFACTOR,
        by_atom(grid_charges, grid_charges),
        entries,
        masks,
        sizes.masked,
        size_of_row(sizes)};
    return cluster;
}

/// Positions count from the cluster's first atom.
INLINE void finish_cluster(Team team, const Cluster* cluster, const Totals* totals, Inputs inputs,
                           WorkerForces own, GLOBAL long* sums) {
    const float8 x = sum_over_partners(totals->forces.x), y = sum_over_partners(totals->forces.y),
                 z = sum_over_partners(totals->forces.z);
    GLOBAL const float4* atoms = inputs.positions + cluster->first_slot;
    Virial virial = {xyz(totals->virial_x.lo + totals->virial_x.hi),
                     xyz(totals->virial_y.lo + totals->virial_y.hi),
                     xyz(totals->virial_z.lo + totals->virial_z.hi)};
    NO_UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) {
        const float4 force = make_float4(x[i], y[i], z[i], 0.0f);
        add_worker_force(own, cluster->first_slot + i, force);
        add_to_virial(&virial, xyz(atoms[i] - atoms[0]), xyz(force));
    }
    if (OUTPUTS != FORCES_ONLY) team_add_virial(team, sums, virial);
    if (OUTPUTS == WITH_ENERGIES) {
        add_to_sum(sums, COULOMB_ENERGY_SUM, sum_of_lanes(totals->coulomb_energy));
        add_to_sum(sums, LJ_ENERGY_SUM, sum_of_lanes(totals->lj_energy));
    }
}

/// Returns where it stopped: a round that straddles two parts belongs to the earlier one.
INLINE int work_through(int first, int end, Batch* batch, const Cluster* cluster,
                        Parameters* parameters, Inputs inputs, WorkerForces own, Totals* totals,
                        const int part) {
    while (first < end) {
        const int rounds = min((end - first + 1) / 2, (int)BATCH_ROUNDS);
        batch->first = first;
        batch->entries = cluster->entries + first;
        measure_batch(batch, cluster, &inputs, rounds);
        // A row of odd size has met a stale entry beyond its end.
        if (first + 2 * rounds > cluster->size) {
            batch->round[rounds - 1].value.s4567cdef = CUTOFF_SQUARED;
        }
        if (part != CHARGE_ONLY && !UNIFORM_LJ) {
            look_up_types(batch, parameters, &inputs, cluster->first_slot, rounds);
        }
        evaluate_batch(batch, cluster, parameters, &inputs, totals, rounds, part);
        apply_batch(batch, own.forces, own.touched, totals, rounds);
        first += 2 * rounds;
    }
    return first;
}

INLINE int cost_of(RowSizes row) {
    const int entries = size_of_row(row);
    return entries == 0 ? 0 : entries + (row.masked + row.lennard_jones) / 4 + CLUSTER_COST;
}

/// The clusters of this worker, such that all have as much to do.
INLINE int2 own_range(GLOBAL const RowSizes* sizes, int clusters) {
    long total = 0;
    for (int cluster = 0; cluster < clusters; ++cluster) total += cost_of(sizes[cluster]);
    const long from = total * global_id() / global_size();
    const long to = total * (global_id() + 1) / global_size();
    long before = 0;
    int cluster = 0;
    while (before < from) before += cost_of(sizes[cluster++]);
    const int first = cluster;
    while (before < to) before += cost_of(sizes[cluster++]);
    return make_int2(first, cluster);
}

KERNEL(1)
void pair_forces(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const int* RESTRICT lj_types, GLOBAL const float2* RESTRICT lj_table,
                 GLOBAL const float* RESTRICT grid_charges, int clusters, int capacity,
                 int mask_capacity, GLOBAL const RowSizes* RESTRICT sizes,
                 GLOBAL const uint* RESTRICT entries, GLOBAL const uint* RESTRICT masks,
                 GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                 GLOBAL int* RESTRICT touched, int blocks, GLOBAL long* sums) {
    DECLARE_TEAM(team);
    const Inputs inputs = {box, positions, lj_types, lj_table, grid_charges};
    const WorkerForces own = forces_of_worker(global_id(), forces, private_forces, touched, blocks);
    Parameters parameters;
    for (int type = 0; type < LJ_TYPES; ++type) parameters.first_slot[type] = NO_SLOT;
    Batch batch;

    const int2 range = own_range(sizes, clusters);
    for (int index = range.x; index < range.y; ++index) {
        const RowSizes row = sizes[index];
        if (cost_of(row) == 0) continue;
        const Cluster cluster = load_cluster(inputs, index, row, entries + (long)index * capacity,
                                             masks + (long)index * mask_capacity);
        if (index + 1 < range.y) {
            prefetch_row(cluster.entries + capacity, size_of_row(sizes[index + 1]));
            prefetch_row(cluster.masks + mask_capacity, sizes[index + 1].masked);
        }
        Totals totals = {0};
        int at = work_through(0, row.masked, &batch, &cluster, &parameters, inputs, own, &totals,
                              MASKED);
        at = work_through(at, row.masked + row.lennard_jones, &batch, &cluster, &parameters, inputs,
                          own, &totals, LENNARD_JONES);
        if (HAS_CHARGE_ONLY_ATOMS) {
            work_through(at, cluster.size, &batch, &cluster, &parameters, inputs, own, &totals,
                         CHARGE_ONLY);
        }
        finish_cluster(team, &cluster, &totals, inputs, own, sums);
    }
}
