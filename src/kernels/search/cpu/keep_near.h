#pragma once

// Pruning on a CPU, eight entries at a time.

#include "kernels/search/cpu/eight_probes.h"

INLINE uint reached_entries(const Probe* probe, GLOBAL const float4* positions,
                            GLOBAL const DeviceBox* box, const uint* entries) {
    const float4 origin = with_w(probe->origin, 0.0f);
    float8 twos[4];
    UNROLL
    for (int k = 0; k < 4; ++k) {
        twos[k] = images_of(entries[k], entries[k + 4], positions, box) - (float8)(origin, origin);
    }
    return reached_among(probe, side_by_side(twos[0], twos[1], twos[2], twos[3]));
}

/// Returns the number of entries kept. Branch-free: all are written, and far ones overwritten.
INLINE int keep_near(Team team, const Probe* probe, GLOBAL const float4* RESTRICT positions,
                     GLOBAL const DeviceBox* RESTRICT box, GLOBAL const uint* RESTRICT from,
                     int count, GLOBAL uint* RESTRICT to) {
    enum { BATCH_GROUPS = 16 };
    prefetch_row(from, count);
    GLOBAL uint* next = to;
    int base = 0;
    while (base + 8 <= count) {
        const int groups = min((count - base) / 8, (int)BATCH_GROUPS);
        uint near[BATCH_GROUPS];
        NO_UNROLL
        for (int group = 0; group < groups; ++group) {
            uint entries[8];
            UNROLL
            for (int k = 0; k < 8; ++k) entries[k] = from[base + 8 * group + k];
            near[group] = reached_entries(probe, positions, box, entries);
        }
        NO_UNROLL
        for (int group = 0; group < groups; ++group, base += 8) {
            UNROLL
            for (int k = 0; k < 8; ++k) {
                *next = from[base + k];
                next += (near[group] >> k) & 1;
            }
        }
    }
    if (base < count) {
        uint entries[8];
        UNROLL
        for (int k = 0; k < 8; ++k) entries[k] = from[min(base + k, count - 1)];
        const uint near = reached_entries(probe, positions, box, entries);
        for (int k = 0; base + k < count; ++k) {
            *next = from[base + k];
            next += (near >> k) & 1;
        }
    }
    return (int)(next - to);
}
