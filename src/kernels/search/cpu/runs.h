#pragma once

// The search on a CPU takes a run of slots a cluster at a time, with sets of atoms as bit masks.

#include "kernels/cpu/eight_atoms.h"
#include "kernels/cpu/lanes.h"

#define real float8
#include "kernels/search/cpu/reach.h"
#undef real

/// For each 4-bit mask, the indices of its set bits.
CONSTANT uint set_bits[16][4] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                 {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                 {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

typedef uint4 __attribute__((aligned(4))) FourEntries;

/// The candidates whose index is in the range of the cluster's exclusions.
INLINE uint suspects_among(const Search* search, int first_slot) {
    GLOBAL const float4* atom_info = (GLOBAL const float4*)search->exclusions.atom_info;
    const uint8 atoms = as_uint8(load_eight_atoms(atom_info + first_slot).x);
    int8 suspect = (int8)(0);
    UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) {
        const ExclusionRange range = search->memory->exclusions[i];
        suspect |= atoms - (uint)range.lowest <= range.span;
    }
    return true_of_eight(suspect);
}

/// Appends the candidates that need an exclusion mask, and returns their bits.
INLINE uint append_masked(const Search* search, Row* row, uint suspects, int first_slot,
                          int image) {
    uint masked = 0;
    for (; suspects != 0; suspects &= suspects - 1) {
        const int lane = first_true_lane(suspects), slot = first_slot + lane;
        const uint mask =
            mask_of(search, slot, image, search->exclusions.atom_info[slot].atom, true);
        if (mask == 0) continue;
        if (row->sizes.masked < row->mask_capacity) {
            row->inner[row->sizes.masked] = make_entry(slot, image);
            row->masks[row->sizes.masked] = mask;
        }
        ++row->sizes.masked;
        masked |= 1u << lane;
    }
    return masked;
}

/// Appends unmasked entries, in stores of four while the row has capacity for the excess.
INLINE void append_plain(Row* row, uint front, uint back, uint first_entry) {
    RowSizes* sizes = &row->sizes;
    if (sizes->lennard_jones + sizes->charge_only + 2 * CLUSTER_SIZE <= row->capacity) {
        UNROLL
        for (int lane = 0; lane < CLUSTER_SIZE; lane += 4) {
            const uint in_front = (front >> lane) & 15, in_back = (back >> lane) & 15;
            *(GLOBAL FourEntries*)(row->outer + sizes->lennard_jones) =
                *(CONSTANT FourEntries*)set_bits[in_front] + (first_entry + lane);
            sizes->lennard_jones += popcount(in_front);
            *(GLOBAL FourEntries*)(row->outer + row->capacity - 4 - sizes->charge_only) =
                (*(CONSTANT FourEntries*)set_bits[in_back]).wzyx + (first_entry + lane);
            sizes->charge_only += popcount(in_back);
        }
        return;
    }
    for (; front != 0; front &= front - 1) {
        const int at = sizes->lennard_jones++;
        if (at < row->capacity) row->outer[at] = first_entry + first_true_lane(front);
    }
    for (; back != 0; back &= back - 1) {
        const int at = row->capacity - ++sizes->charge_only;
        if (at >= 0) row->outer[at] = first_entry + first_true_lane(back);
    }
}

INLINE void consider_runs(Team team, const Search* search, const Probe* probe, Row* row, int2 run,
                          int image) {
    if (run.x == run.y) return;
    const float3 shift = xyz(search->box->image_shifts[image]);
    const int own_slot = image == image_index(0, 0, 0) ? search->cluster * CLUSTER_SIZE : NO_SLOT;
    for (int first = run.x & -CLUSTER_SIZE; first < run.y; first += CLUSTER_SIZE) {
        EightAtoms atoms = load_eight_atoms(search->positions + first);
        atoms.x = atoms.x + shift.x - probe->origin.x;
        atoms.y = atoms.y + shift.y - probe->origin.y;
        atoms.z = atoms.z + shift.z - probe->origin.z;
        const float8 gap = squared_gap(probe, atoms.x, atoms.y, atoms.z);
        // Slots before the run are out of reach, but those after it may be padding.
        uint near = true_of_eight(gap < probe->radius_squared) &
                    ~(~0u << min(run.y - first, (int)CLUSTER_SIZE));
        uint suspects = HAS_EXCLUSIONS ? near & suspects_among(search, first) : 0;
        if (first == own_slot) suspects = near;
        if (suspects != 0) near &= ~append_masked(search, row, suspects, first, image);
        const uint with_lennard_jones =
            true_of_eight(*(GLOBAL const int8*)(search->lj_types + first) != (int)NO_LENNARD_JONES);
        append_plain(row, near & with_lennard_jones, near & ~with_lennard_jones,
                     make_entry(first, image));
    }
}
