#pragma once

// Eight atoms side by side, for the CPU's kernels.

#include "kernels/search/entry.h"

typedef struct {
    float8 x, y, z, w;
} EightAtoms;

/// Transposes within the halves of a register: each argument is an atom and the fourth after it.
INLINE EightAtoms side_by_side(float8 first, float8 second, float8 third, float8 fourth) {
    const float16 low = (float16)(first, second), high = (float16)(third, fourth);
    const float16 xy = (float16)(low.s08194c5d, high.s08194c5d);
    const float16 zw = (float16)(low.s2a3b6e7f, high.s2a3b6e7f);
    const EightAtoms atoms = {xy.s018945cd, xy.s23ab67ef, zw.s018945cd, zw.s23ab67ef};
    return atoms;
}

INLINE EightAtoms load_eight_atoms(GLOBAL const float4* atoms) {
    return side_by_side((float8)(atoms[0], atoms[4]), (float8)(atoms[1], atoms[5]),
                        (float8)(atoms[2], atoms[6]), (float8)(atoms[3], atoms[7]));
}

/// The positions and charges of the images that two entries of a pair list name.
INLINE float8 images_of(uint one, uint other, GLOBAL const float4* positions,
                        GLOBAL const DeviceBox* box) {
    return (float8)(positions[entry_slot(one)], positions[entry_slot(other)]) +
           (float8)(box->image_shifts[one >> ENTRY_SLOT_BITS],
                    box->image_shifts[other >> ENTRY_SLOT_BITS]);
}

/// Rows are too short for the processor to see them coming.
INLINE void prefetch_row(GLOBAL const uint* row, int count) {
    enum { WORDS_PER_CACHE_LINE = 16 };
    NO_UNROLL
    for (int at = 0; at < count; at += WORDS_PER_CACHE_LINE) prefetch_line(row + at);
}
