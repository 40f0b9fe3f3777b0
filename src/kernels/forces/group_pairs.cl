// Short-range energies between energy groups. A team goes through a cluster's row once for each
// group.
#include "kernels/forces/cluster_tile.h"
#include "kernels/sums.h"

#define GROUP_SIZE TEAM_GROUP(128)

KERNEL(GROUP_SIZE)
void group_pair_energies(GLOBAL const DeviceBox* RESTRICT box,
                         GLOBAL const float4* RESTRICT positions,
                         GLOBAL const int* RESTRICT lj_types,
                         GLOBAL const float2* RESTRICT lj_table,
                         GLOBAL const float* RESTRICT grid_charges, int clusters, int capacity,
                         int mask_capacity, GLOBAL const RowSizes* RESTRICT sizes,
                         GLOBAL const uint* RESTRICT entries, GLOBAL const uint* RESTRICT masks,
                         GLOBAL const AtomInfo* RESTRICT atom_info, int groups, GLOBAL long* sums) {
    DECLARE_TEAM(team);
    SHARED Tile tiles[GROUP_SIZE / TEAM_SIZE];
    const int cluster = team_id();
    if (cluster >= clusters) return;
    const PairInputs inputs = {box, positions, lj_types, lj_table, grid_charges};
    LOCAL Tile* tile = &tiles[team_in_group()];
    load_tile(tile, inputs, cluster);
    const RowSizes row = sizes[cluster];

    for (int group = 0; group < groups; ++group) {
        float2 energies[CLUSTER_SIZE];
        UNROLL
        for (int i = 0; i < CLUSTER_SIZE; ++i) energies[i] = make_float2(0.0f, 0.0f);
        for (int at = team_lane(); at < size_of_row(row); at += TEAM_SIZE) {
            const Partner partner =
                load_partner(inputs, entries[(long)cluster * capacity + at], true);
            if (atom_info[partner.slot].energy_group != group) continue;
            const uint mask = at < row.masked ? masks[(long)cluster * mask_capacity + at] : 0;
            UNROLL
            for (int i = 0; i < CLUSTER_SIZE; ++i) {
                const float r2 = squared_distance(xyz(tile->atoms[i]) - xyz(partner.position));
                if (!interacts(r2, mask, i)) continue;
                const Interaction result =
                    interact(make_pair(tile, inputs, i, tile->atoms[i].w, partner, mask), r2, true);
                energies[i].x += result.coulomb_energy;
                energies[i].y += result.lj_energy;
            }
        }
        NO_UNROLL
        for (int i = 0; i < CLUSTER_SIZE; ++i) {
            const int first =
                group_pair_sums(atom_info[cluster * CLUSTER_SIZE + i].energy_group, group, groups);
            team_add_to_sum(team, sums, first + GROUP_COULOMB, energies[i].x);
            team_add_to_sum(team, sums, first + GROUP_LJ, energies[i].y);
        }
    }
}
