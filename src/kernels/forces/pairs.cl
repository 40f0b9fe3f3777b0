// Short-range forces. A team takes a cluster; each member takes one entry of its row at a time and
// meets it with all eight atoms, so the inner loop needs no exchange between members. Where
// the clusters are too few to fill the device, TEAMS_PER_ROW teams take turns at a row's rounds.
#include "kernels/force_array.h"
#include "kernels/forces/cluster_tile.h"
#include "kernels/status.h"
#include "kernels/sums.h"

#define GROUP_SIZE TEAM_GROUP(TUNED_GROUP_SIZE)
#define ROW_STRIDE (TEAMS_PER_ROW * TEAM_SIZE)

/// One member's share of a cluster's results.
typedef struct {
    float3 forces[CLUSTER_SIZE];
    Virial virial;
    float coulomb_energy, lj_energy;
} RowShare;

typedef struct {
    GLOBAL const uint* RESTRICT next;  // moves with `at`
    GLOBAL const uint* RESTRICT masks;
    int masked;
    int at;      // this member's next entry
    uint entry;  // fetched a round early
} Cursor;

typedef struct {
    GLOBAL Force* forces;
    LOCAL ForceRelay* relay;
} Target;

/// Returns the force on the partner.
INLINE float3 meet_cluster(LOCAL const Tile* tile, PairInputs inputs, Partner partner, uint mask,
                           RowShare* share, const int part) {
    float3 on_partner = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) {
        const float4 atom = tile->atoms[i];
        const float3 d = xyz(atom) - xyz(partner.position);
        const float r2 = squared_distance(d);
        const Interaction result =
            interact(make_pair(tile, inputs, i, atom.w, partner, mask), r2, part != CHARGE_ONLY);
        const bool counts = part == MASKED ? interacts(r2, mask, i) : r2 < CUTOFF_SQUARED;
        const float force = counts || PREDICATES_SUMS ? result.force : 0.0f;
        if (counts || !PREDICATES_SUMS) {
            share->forces[i] += force * d;
            on_partner -= force * d;
        }
        finish_here(share->forces[i]);
        finish_here(on_partner);
        // Unwanted energies are dead code. Testing WITH_ENERGIES too makes rusticl 22.3 miscompile.
        if (counts) {
            share->coulomb_energy += result.coulomb_energy;
            share->lj_energy += result.lj_energy;
        }
    }
    return on_partner;
}

INLINE void work_until(int end, Cursor* cursor, LOCAL const Tile* tile, PairInputs inputs,
                       Target target, RowShare* share, const int part) {
    // Forces in fixed point need the whole team, in the last round too.
    const int idle_end = DETERMINISTIC ? end + team_lane() : end;
    NO_UNROLL
    for (; cursor->at < idle_end; cursor->at += ROW_STRIDE) {
        const int slot = entry_slot(cursor->entry);
        float3 force = make_float3(0.0f, 0.0f, 0.0f);
        if (cursor->at < end) {
            const Partner partner = load_partner(inputs, cursor->entry, part != CHARGE_ONLY);
            const uint mask =
                part == MASKED && cursor->at < cursor->masked ? cursor->masks[cursor->at] : 0;
            cursor->next += ROW_STRIDE;
            cursor->entry = *cursor->next;

            force = meet_cluster(tile, inputs, partner, mask, share, part);
            if (WITH_VIRIAL)
                add_to_virial(&share->virial, xyz(partner.position) - xyz(tile->atoms[0]), force);
        }
        team_add_forces(target.relay, target.forces, slot, force);
    }
}

INLINE float3 swap_with(Team team, float3 value, int distance) {
    return make_float3(team_shuffle_xor(team, value.x, distance),
                       team_shuffle_xor(team, value.y, distance),
                       team_shuffle_xor(team, value.z, distance));
}

/// Sums the members' forces with a transposing butterfly: at each stage a member passes half of its
/// atoms to a neighbour, until it is left with one. That takes 27 shuffles in place of 120.
INLINE void add_cluster_forces(Team team, float3* shares, GLOBAL Force* forces, int cluster) {
    if (TEAM_SIZE < CLUSTER_SIZE) {
        for (int i = 0; i < CLUSTER_SIZE; ++i)
            add_force(forces, cluster * CLUSTER_SIZE + i, shares[i]);
        return;
    }
    UNROLL
    for (int stage = 1; stage <= 3; ++stage) {
        const int kept = CLUSTER_SIZE >> stage;
        const bool keeps_upper = (team_lane() & kept) != 0;
        UNROLL
        for (int i = 0; i < kept; ++i) {
            const float3 lower = shares[i], upper = shares[i + kept];
            shares[i] =
                (keeps_upper ? upper : lower) + swap_with(team, keeps_upper ? lower : upper, kept);
        }
    }
    UNROLL
    for (int distance = CLUSTER_SIZE; distance < TEAM_SIZE; distance *= 2)
        shares[0] += swap_with(team, shares[0], distance);
    if (team_lane() < CLUSTER_SIZE)
        add_force(forces, cluster * CLUSTER_SIZE + team_lane(), shares[0]);
}

/// A round that straddles two parts runs in the earlier one's loop, which can do both.
INLINE int whole_rounds(int entries) {
    return (entries + TEAM_SIZE - 1) / TEAM_SIZE * TEAM_SIZE;
}

INLINE void work_through_row(Team team, LOCAL Tile* tile, PairInputs inputs, int cluster,
                             int first_entry, RowSizes sizes, GLOBAL const uint* RESTRICT entries,
                             GLOBAL const uint* RESTRICT masks, Target target, GLOBAL long* sums) {
    const int at = first_entry + team_lane();
    Cursor cursor = {entries + at, masks, sizes.masked, at, entries[at]};
    load_tile(tile, inputs, cluster);
    // Only now, so that those loads need not wait for the row's size: that takes 1.5% off the
    // kernel on an H200.
    if (size_of_row(sizes) <= first_entry) return;
    RowShare share;
    UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) share.forces[i] = make_float3(0.0f, 0.0f, 0.0f);
    share.virial = no_virial();
    share.coulomb_energy = share.lj_energy = 0.0f;

    const int size = size_of_row(sizes);
    work_until(min(whole_rounds(sizes.masked), size), &cursor, tile, inputs, target, &share,
               MASKED);
    work_until(min(whole_rounds(sizes.masked + sizes.lennard_jones), size), &cursor, tile, inputs,
               target, &share, LENNARD_JONES);
    if (HAS_CHARGE_ONLY_ATOMS) work_until(size, &cursor, tile, inputs, target, &share, CHARGE_ONLY);

    if (WITH_VIRIAL) {
        UNROLL
        for (int i = 1; i < CLUSTER_SIZE; ++i)
            add_to_virial(&share.virial, xyz(tile->atoms[i]) - xyz(tile->atoms[0]),
                          share.forces[i]);
        team_add_virial(team, sums, share.virial);
    }
    if (WITH_ENERGIES) {
        team_add_to_sum(team, sums, COULOMB_ENERGY_SUM, share.coulomb_energy);
        team_add_to_sum(team, sums, LJ_ENERGY_SUM, share.lj_energy);
    }
    add_cluster_forces(team, share.forces, target.forces, cluster);
}

JOINABLE
KERNEL_RESIDENT(GROUP_SIZE, RESIDENT_GROUPS)
void pair_forces(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const int* RESTRICT lj_types, GLOBAL const float2* RESTRICT lj_table,
                 GLOBAL const float* RESTRICT grid_charges, int first_cluster, int clusters,
                 int rows_are_sparse, int capacity, int mask_capacity,
                 GLOBAL const RowSizes* RESTRICT sizes, GLOBAL const uint* RESTRICT entries,
                 GLOBAL const uint* RESTRICT masks, GLOBAL Force* forces, GLOBAL long* sums,
                 GLOBAL Status* status, int step_offset) {
    // The last work-item usually has no row to delay.
    if (global_id() == global_size() - 1) halt_if_outrun(status, step_offset);
    DECLARE_TEAM(team);
    SHARED Tile tiles[GROUP_SIZE / TEAM_SIZE];
    SHARED ForceRelay relays[GROUP_SIZE / TEAM_SIZE];
    const int cluster = first_cluster + team_id() / TEAMS_PER_ROW;
    const int first_entry = team_id() % TEAMS_PER_ROW * TEAM_SIZE;
    if (cluster >= clusters) return;
    const RowSizes row = sizes[cluster];
    if (rows_are_sparse && size_of_row(row) <= first_entry) return;
    const PairInputs inputs = {box, positions, lj_types, lj_table, grid_charges};
    const Target target = {forces, &relays[team_in_group()]};
    work_through_row(team, &tiles[team_in_group()], inputs, cluster, first_entry, row,
                     entries + (long)cluster * capacity, masks + (long)cluster * mask_capacity,
                     target, sums);
}
