// Pruning. A team copies the entries of one outer row that are now within the inner radius.
#include "kernels/search/entry.h"
#include "kernels/search/probe.h"

/// Entries that each member has in flight, to hide the latency of their positions.
#define BATCH (TEAM_SIZE > 1 ? PRUNE_BATCH : 1)

/// Beyond the end, an entry that is safe to look at.
INLINE uint entry_at(GLOBAL const uint* RESTRICT entries, int index, int count) {
    return index < count ? entries[index] : 0;
}

/// Returns how many entries were kept.
INLINE int keep_near(Team team, const Probe* probe, GLOBAL const float4* RESTRICT positions,
                     GLOBAL const DeviceBox* RESTRICT box, GLOBAL const uint* RESTRICT from,
                     int count, GLOBAL uint* RESTRICT to) {
    uint next[BATCH];  // fetched a round early
    UNROLL
    for (int k = 0; k < BATCH; ++k) next[k] = entry_at(from, k * TEAM_SIZE + team_lane(), count);
    int kept = 0;
    for (int base = 0; base < count; base += BATCH * TEAM_SIZE) {
        uint entries[BATCH];
        float4 atoms[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; ++k) {
            entries[k] = next[k];
            atoms[k] = entry_position(entries[k], positions, box);
            next[k] = entry_at(from, base + (BATCH + k) * TEAM_SIZE + team_lane(), count);
        }
        UNROLL
        for (int k = 0; k < BATCH; ++k) {
            const bool near =
                reaches(probe, xyz(atoms[k])) & (base + k * TEAM_SIZE + team_lane() < count);
            const TeamMask votes = team_ballot(team, near);
            if (near) to[kept + count_votes_before(votes)] = entries[k];
            kept += count_votes(votes);
        }
    }
    return kept;
}

KERNEL_RESIDENT(TEAM_GROUP(TUNED_GROUP_SIZE), RESIDENT_GROUPS)
void prune_pairs(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 int clusters, float radius, int capacity, GLOBAL const uint* RESTRICT outer,
                 GLOBAL const RowSizes* RESTRICT outer_sizes, GLOBAL uint* RESTRICT inner,
                 GLOBAL RowSizes* RESTRICT inner_sizes) {
    DECLARE_TEAM(team);
    const int cluster = team_id();
    if (cluster >= clusters) return;
    const Probe probe = make_probe(positions, cluster, radius);
    GLOBAL const uint* from = outer + (long)cluster * capacity;
    GLOBAL uint* to = inner + (long)cluster * capacity;

    RowSizes sizes = outer_sizes[cluster];
    sizes.lennard_jones =
        keep_near(team, &probe, positions, box, from, sizes.lennard_jones, to + sizes.masked);
    sizes.charge_only = keep_near(team, &probe, positions, box, from + capacity - sizes.charge_only,
                                  sizes.charge_only, to + sizes.masked + sizes.lennard_jones);
    if (team_lane() == 0) inner_sizes[cluster] = sizes;
}
