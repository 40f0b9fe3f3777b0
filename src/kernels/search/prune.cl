// Pruning. A team copies the entries of one outer row that are now within the inner radius.
#include "kernels/search/entry.h"
#include "kernels/search/probe.h"

/// Entries that each work-item has in flight, to hide the latency of loading positions.
#define BATCH PRUNE_BATCH

/// Returns how many entries were kept. The pointers move, since under the register cap a compiler
/// would otherwise work out each address anew from the cluster's number.
INLINE int keep_near(Team team, const Probe* probe, GLOBAL const float4* RESTRICT positions,
                     GLOBAL const DeviceBox* RESTRICT box, GLOBAL const uint* RESTRICT from,
                     int count, GLOBAL uint* RESTRICT to) {
    GLOBAL const uint* const first = to;
    from += team_lane();

    // Entries are prefetched a round early. Beyond the row's end, entry zero is a safe stand-in.
    uint next[BATCH];
    UNROLL
    for (int k = 0; k < BATCH; ++k)
        next[k] = k * TEAM_SIZE + team_lane() < count ? from[k * TEAM_SIZE] : 0;
    for (int left = count; left > 0; left -= BATCH * TEAM_SIZE) {
        const int ahead = left - team_lane();
        from += BATCH * TEAM_SIZE;
        uint entries[BATCH];
        float4 atoms[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; ++k) {
            entries[k] = next[k];
            atoms[k] = entry_position(entries[k], positions, box);
            next[k] = (BATCH + k) * TEAM_SIZE < ahead ? from[k * TEAM_SIZE] : 0;
        }
        UNROLL
        for (int k = 0; k < BATCH; ++k) {
            const bool near = reaches(probe, xyz(atoms[k])) & (k * TEAM_SIZE < ahead);
            const TeamMask votes = team_ballot(team, near);
            if (near) to[(uint)count_votes_before(votes)] = entries[k];
            to += (uint)count_votes(votes);
        }
    }
    return (int)(to - first);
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
