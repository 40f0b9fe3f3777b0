// Which atoms of a cluster exclude another atom.
#pragma once

#include "kernels/layout.h"

/// Only atoms from `lowest` to `lowest + span` can be excluded: a quick test for most candidates.
typedef struct {
    int lowest;
    uint span;
} ExclusionRange;

typedef struct {
    GLOBAL const AtomInfo* atom_info;
    GLOBAL const int* starts;   // by template atom
    GLOBAL const int* offsets;  // ascending
} ExclusionTables;

INLINE ExclusionRange exclusion_range(ExclusionTables tables, int slot) {
    const AtomInfo info = tables.atom_info[slot];
    const int first = tables.starts[info.template_atom],
              end = tables.starts[info.template_atom + 1];
    ExclusionRange range = {NO_ATOM, 0};
    if (info.atom != NO_ATOM && first < end) {
        range.lowest = info.atom + tables.offsets[first];
        range.span = (uint)(tables.offsets[end - 1] - tables.offsets[first]);
    }
    return range;
}

INLINE bool excludes(ExclusionTables tables, int slot, int other_atom) {
    const AtomInfo info = tables.atom_info[slot];
    const int wanted = other_atom - info.atom;
    int low = tables.starts[info.template_atom], high = tables.starts[info.template_atom + 1] - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (tables.offsets[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return tables.offsets[low] == wanted;
}

/// One bit for each atom of the cluster that excludes `atom`.
INLINE uint exclusion_bits(ExclusionTables tables, LOCAL const ExclusionRange* ranges, int cluster,
                           int atom) {
    uint suspects = 0;
    UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) {
        if ((uint)(atom - ranges[i].lowest) <= ranges[i].span) suspects |= 1u << i;
    }
    uint bits = 0;
    while (suspects != 0) {
        const uint bit = suspects & (0u - suspects);
        if (excludes(tables, cluster * CLUSTER_SIZE + (int)popcount(bit - 1), atom)) bits |= bit;
        suspects ^= bit;
    }
    return bits;
}
