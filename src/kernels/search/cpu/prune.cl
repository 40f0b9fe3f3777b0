// Pruning on a CPU. A work-item takes a row, with an entry in each lane.
#include "kernels/search/cpu/entries.h"

#define real Lanes
#include "kernels/search/cpu/reach.h"
#undef real

/// Copies those of the first `count` entries whose bit is set, and writes no further than `count`.
INLINE void copy_chosen(GLOBAL const uint* RESTRICT from, int count, uint bits,
                        GLOBAL uint* RESTRICT to) {
#ifdef store_chosen_lanes
    store_chosen_lanes(to, load_ints(from, count, 0), bits);
#else
    // Without a branch: all are written, and far ones overwritten.
    for (int lane = 0; lane < count; ++lane) {
        *to = from[lane];
        to += bits >> lane & 1;
    }
#endif
}

INLINE uint reached_entries(const Probe* probe, GLOBAL const float4* positions,
                            GLOBAL const DeviceBox* box, GLOBAL const uint* entries, int count) {
    Offsets slots;
    const Lanes4 atoms =
        gather_images(load_ints(entries, count, entries[0]), positions, box, &slots);
    const float3 origin = probe->origin;
    const Lanes gap =
        squared_gap(probe, atoms.x - origin.x, atoms.y - origin.y, atoms.z - origin.z);
    return true_lanes(gap < probe->radius_squared) & ~(~0u << count);
}

/// Returns the number of entries kept. The next rows start `capacity` further on.
NOT_INLINE int keep_near(const Probe* RESTRICT probe, GLOBAL const float4* RESTRICT positions,
                         GLOBAL const DeviceBox* RESTRICT box, GLOBAL const uint* RESTRICT from,
                         int count, GLOBAL uint* RESTRICT to, int capacity) {
    enum { BATCH_ROUNDS = 256 / LANE_COUNT };
    int kept = 0;
    while (count >= LANE_COUNT) {
        // Two short loops leave the processor waiting less than one long one.
        const int rounds = min(count / LANE_COUNT, (int)BATCH_ROUNDS);
        uint near[BATCH_ROUNDS];
        NO_UNROLL
        for (int round = 0; round < rounds; ++round) {
            prefetch_line(from + round * LANE_COUNT + capacity);
            near[round] =
                reached_entries(probe, positions, box, from + round * LANE_COUNT, LANE_COUNT);
        }
        NO_UNROLL
        for (int round = 0; round < rounds; ++round, from += LANE_COUNT, count -= LANE_COUNT) {
            prefetch_line(to + kept + capacity);
            copy_chosen(from, LANE_COUNT, near[round], to + kept);
            kept += popcount(near[round]);
        }
    }
    if (count == 0) return kept;
    const uint near = reached_entries(probe, positions, box, from, count);
    copy_chosen(from, count, near, to + kept);
    return kept + popcount(near);
}

KERNEL(16)
void prune_pairs(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 int clusters, float radius, int capacity, GLOBAL const uint* RESTRICT outer,
                 GLOBAL const RowSizes* RESTRICT outer_sizes, GLOBAL uint* RESTRICT inner,
                 GLOBAL RowSizes* RESTRICT inner_sizes) {
    const int cluster = global_id();
    if (cluster >= clusters) return;
    RowSizes sizes = outer_sizes[cluster];
    if (sizes.lennard_jones + sizes.charge_only > 0) {
        const Probe probe = make_probe(positions, cluster, radius);
        GLOBAL const uint* from = outer + (long)cluster * capacity;
        GLOBAL uint* to = inner + (long)cluster * capacity + sizes.masked;
        sizes.lennard_jones =
            keep_near(&probe, positions, box, from, sizes.lennard_jones, to, capacity);
        sizes.charge_only = keep_near(&probe, positions, box, from + capacity - sizes.charge_only,
                                      sizes.charge_only, to + sizes.lennard_jones, capacity);
    }
    inner_sizes[cluster] = sizes;
}
