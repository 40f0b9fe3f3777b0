// Short-range forces on a CPU. Each core has one worker, which takes cluster after cluster.
#include "kernels/forces/cpu/private_forces.h"
#include "kernels/forces/cpu/rounds.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// A batch holds the usual row at a cut-off of 1 nm, in 17 KB of the fastest cache.
enum { BATCH_ENTRIES = 384 };

/// About 20 us of work.
enum { CLUSTERS_IN_CHUNK = 8 };

typedef struct {
    GLOBAL const DeviceBox* box;
    GLOBAL const float4* positions;
    GLOBAL const int* lj_types;
    GLOBAL const float* grid_charges;
    const LennardJonesTable* table;
} Inputs;

typedef struct {
    GLOBAL Force* forces;
    IntLanes regions;  // that it has touched
    int region_shift;
} Outputs;

typedef struct {
    GLOBAL const uint* entries;
    GLOBAL const uint* masks;
    RowSizes sizes;
} Row;

/// Atoms with Lennard-Jones go first, so that those without, such as hydrogens, meet in twos.
INLINE void load_cluster(Atom* atoms, Inputs inputs, int first_slot) {
    int front = 0, back = CLUSTER_SIZE - 1;
    NO_UNROLL
    for (int index = 0; index < CLUSTER_SIZE; ++index) {
        const float4 position = inputs.positions[first_slot + index];
        const int type = inputs.lj_types[first_slot + index];
        const Atom atom = {{0.0f, 0.0f, 0.0f},
                           position.x,
                           position.y,
                           position.z,
                           position.w * COULOMB_PREFACTOR,
                           LJ_PME ? inputs.grid_charges[type] : 0.0f,
                           type,
                           index};
        const bool has_lennard_jones = type != NO_LENNARD_JONES;
        atoms[has_lennard_jones ? front : back] = atom;
        front += has_lennard_jones;
        back -= !has_lennard_jones;
    }
}

/// `positions` and `forces` are the cluster's. The virial counts from its first atom.
INLINE void finish_cluster(Team team, const Atom* atoms, const Totals* totals,
                           GLOBAL const float4* positions, GLOBAL Force* forces,
                           GLOBAL long* sums) {
    Virial virial = {xyz(sums_of_lanes(totals->virial_x)), xyz(sums_of_lanes(totals->virial_y)),
                     xyz(sums_of_lanes(totals->virial_z))};
    NO_UNROLL
    for (const Atom* atom = atoms; atom < atoms + CLUSTER_SIZE; ++atom) {
        const float4 force = sums_of_lanes(atom->force);
        add_force_alone(forces, atom->index, force);
        add_to_virial(&virial, xyz(positions[atom->index] - positions[0]), xyz(force));
    }
    if (WITH_VIRIAL) team_add_virial(team, sums, virial);
    if (WITH_ENERGIES) {
        add_to_sum(sums, COULOMB_ENERGY_SUM, sum_of_lanes(totals->coulomb_energy));
        add_to_sum(sums, LJ_ENERGY_SUM, sum_of_lanes(totals->lj_energy));
    }
}

/// Rows are too short for the processor to see them coming.
INLINE void prefetch_entries(GLOBAL const uint* row, int first, int end) {
    enum { WORDS_PER_CACHE_LINE = 16 };
    NO_UNROLL
    for (int at = first; at < end; at += WORDS_PER_CACHE_LINE) prefetch_line(row + at);
}

INLINE int rounds_for(int entries) {
    return (clamp(entries, 0, (int)BATCH_ENTRIES) + LANE_COUNT - 1) / LANE_COUNT;
}

/// Meets the cluster with its entries from `first` on. Meanwhile it asks for the same part of the
/// `next` row, a little at a time, since many requests at once stall the core.
INLINE void run_batch(Atom* atoms, int first_slot, Row row, int first, GLOBAL const uint* next,
                      Inputs inputs, Outputs* outputs, Totals* totals) {
    const int count = min(size_of_row(row.sizes) - first, (int)BATCH_ENTRIES);
    const RoundCounts counts = {rounds_for(row.sizes.masked - first),
                                rounds_for(row.sizes.masked + row.sizes.lennard_jones - first),
                                rounds_for(count)};
    Round batch[BATCH_ENTRIES / LANE_COUNT];
    outputs->regions |= gather_partners(batch, row.entries + first, count, inputs.positions,
                                        inputs.box, outputs->region_shift);
    if (!UNIFORM_LJ || LJ_PME)
        gather_types(batch, counts.lennard_jones, inputs.lj_types, inputs.grid_charges);
    NO_UNROLL
    for (int round = 0, at = first; round < counts.masked; ++round, at += LANE_COUNT)
        batch[round].masks = load_ints(row.masks + at, row.sizes.masked - at, 0);
    NO_UNROLL
    for (int i = 0; i < CLUSTER_SIZE; i += ATOMS_AT_ONCE) {
        prefetch_entries(next + first, count * i / CLUSTER_SIZE,
                         count * (i + ATOMS_AT_ONCE) / CLUSTER_SIZE);
        meet_batch(atoms + i, batch, counts, inputs.table, totals);
    }
    scatter_forces(batch, counts.all, outputs->forces, inputs.positions[first_slot], totals);
}

KERNEL(1)
void pair_forces(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const int* RESTRICT lj_types, GLOBAL const float2* RESTRICT lj_table,
                 GLOBAL const float* RESTRICT grid_charges, int first_cluster, int clusters,
                 int capacity, int mask_capacity, GLOBAL const RowSizes* RESTRICT sizes,
                 GLOBAL const uint* RESTRICT entries, GLOBAL const uint* RESTRICT masks,
                 GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                 GLOBAL Worker* workers, int slots, GLOBAL long* sums, GLOBAL Status* status,
                 int step_offset) {
    if (global_id() == 0) halt_if_outrun(status, step_offset);
    DECLARE_TEAM(team);
    LennardJonesTable table;
    load_table(&table, lj_table);
    const Inputs inputs = {box, positions, lj_types, grid_charges, &table};
    Outputs outputs = {forces_of_worker(global_id(), forces, private_forces, slots), 0,
                       region_shift(slots)};
    Work work = {workers, clusters - first_cluster, CLUSTERS_IN_CHUNK, 0};
    for (int2 chunk = claim_chunk(&work); chunk.x < chunk.y; chunk = claim_chunk(&work)) {
        NO_UNROLL
        for (int cluster = first_cluster + chunk.x; cluster < first_cluster + chunk.y; ++cluster) {
            const Row row = {entries + (long)cluster * capacity,
                             masks + (long)cluster * mask_capacity, sizes[cluster]};
            if (size_of_row(row.sizes) == 0) continue;
            const int first_slot = cluster * CLUSTER_SIZE;
            Atom atoms[CLUSTER_SIZE];
            load_cluster(atoms, inputs, first_slot);
            prefetch_line(row.masks + mask_capacity);
            Totals totals = {0};
            NO_UNROLL
            for (int first = 0; first < size_of_row(row.sizes); first += BATCH_ENTRIES)
                run_batch(atoms, first_slot, row, first, row.entries + capacity, inputs, &outputs,
                          &totals);
            finish_cluster(team, atoms, &totals, positions + first_slot,
                           outputs.forces + first_slot, sums);
            outputs.regions |= 1 << (first_slot >> outputs.region_shift);
        }
    }
    uint regions = 0;
    for (int lane = 0; lane < LANE_COUNT; ++lane) regions |= outputs.regions[lane];
    finish_work(&work, regions);
}
