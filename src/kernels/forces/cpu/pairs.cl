// Short-range forces on a CPU. Each core has one worker, which takes a contiguous range of
// clusters.
#include "kernels/forces/cpu/rounds.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// What a cluster costs besides its entries, in entries.
enum { CLUSTER_COST = 16 };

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
    if (WITH_VIRIAL) team_add_virial(team, sums, virial);
    if (WITH_ENERGIES) {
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

/// The clusters of one of so many shares, such that all have as much to do.
INLINE int2 range_of(GLOBAL const RowSizes* sizes, int clusters, int share, int shares) {
    long total = 0;
    for (int cluster = 0; cluster < clusters; ++cluster) total += cost_of(sizes[cluster]);
    const long from = total * share / shares;
    const long to = total * (share + 1) / shares;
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
                 GLOBAL int* RESTRICT touched, int blocks, GLOBAL long* sums, int slice, int slices,
                 GLOBAL Status* status, int step_offset) {
    if (global_id() == 0) halt_if_outrun(status, step_offset);
    DECLARE_TEAM(team);
    const Inputs inputs = {box, positions, lj_types, lj_table, grid_charges};
    const WorkerForces own = forces_of_worker(global_id(), forces, private_forces, touched, blocks);
    Parameters parameters;
    for (int type = 0; type < LJ_TYPES; ++type) parameters.first_slot[type] = NO_SLOT;
    Batch batch;

    const int2 range =
        range_of(sizes, clusters, global_id() * slices + slice, global_size() * slices);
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
