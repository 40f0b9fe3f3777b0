#pragma once

// Forces without atomics. Each core has a worker. The first adds to the common array, and each of
// the others to one of its own, which is then merged in the regions of slots that it has touched.

#include "kernels/force_array.h"

/// One for each bit of Worker::regions.
enum { REGIONS = 32 };

/// It fills a cache line, and is zero between steps but for `regions`.
typedef struct {
    volatile int claimed;  // of its share of the work, by itself or by others
    uint regions;
    int unused[14];
} Worker;

/// A slot's region is its number shifted right by this.
INLINE int region_shift(int slots) {
    return 32 - clz((slots - 1) / REGIONS);
}

INLINE GLOBAL Force* forces_of_worker(int worker, GLOBAL Force* common,
                                      GLOBAL Force* private_forces, int slots) {
    return worker == 0 ? common : private_forces + (long)(worker - 1) * slots;
}

/// The start of one of so many equal shares of `count` items.
INLINE int start_of_share(int count, int share, int shares) {
    return (int)((long)count * share / shares);
}

/// A worker takes chunks of its own share, and then helps those before it, whose last chunks lie
/// near its first. So a slow core does not set the pace.
typedef struct {
    GLOBAL Worker* workers;
    int count, chunk;
    int shares_ended;
} Work;

/// The first item and the end of the next chunk, which are equal when all are taken.
INLINE int2 claim_chunk(Work* work) {
    const int shares = global_size();
    for (; work->shares_ended < shares; ++work->shares_ended) {
        const int share = (global_id() + shares - work->shares_ended) % shares;
        const int start = start_of_share(work->count, share, shares);
        const int end = start_of_share(work->count, share + 1, shares);
        volatile GLOBAL int* claimed = &work->workers[share].claimed;
        if (start + *claimed >= end) continue;
        const int first = start + atomic_add_int(claimed, work->chunk);
        if (first < end) return make_int2(first, min(first + work->chunk, end));
    }
    return make_int2(0, 0);
}

INLINE void finish_work(const Work* work, uint regions) {
    work->workers[global_id()].regions = regions;
    if (global_size() == 1) work->workers->claimed = 0;  // no merge follows
}

/// Moves the private forces to the common array. Work-items take contiguous ranges of slots.
KERNEL(1)
void merge_forces(GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                  GLOBAL Worker* RESTRICT workers, int slots) {
    workers[global_id()].claimed = 0;
    const int first = start_of_share(slots, global_id(), global_size());
    const int end = start_of_share(slots, global_id() + 1, global_size());
    const int shift = region_shift(slots);
    for (int worker = 1; worker < global_size(); ++worker) {
        GLOBAL Force* own = private_forces + (long)(worker - 1) * slots;
        for (int region = first >> shift; region << shift < end; ++region) {
            if ((workers[worker].regions >> region & 1) == 0) continue;
            const int end_slot = min((region + 1) << shift, end);
            for (int slot = max(region << shift, first); slot < end_slot; ++slot) {
                accumulate(&forces[slot], own[slot]);
                clear_force(own, slot);
            }
        }
    }
}
