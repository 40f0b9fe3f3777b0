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
