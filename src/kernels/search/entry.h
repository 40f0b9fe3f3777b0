// Reading and writing the entries of a pair list.
#pragma once

#include "kernels/layout.h"
#include "kernels/search/layout.h"

INLINE int size_of_row(RowSizes row) {
    return row.masked + row.lennard_jones + row.charge_only;
}

INLINE uint make_entry(int slot, int image) {
    return (uint)slot | ((uint)image << ENTRY_SLOT_BITS);
}

INLINE int entry_slot(uint entry) {
    return (int)as_it_is(entry & ENTRY_SLOT_MASK);
}

/// The position of the image that an entry names, with the atom's charge.
INLINE float4 entry_position(uint entry, GLOBAL const float4* RESTRICT positions,
                             GLOBAL const DeviceBox* RESTRICT box) {
    const float4 atom = positions[entry_slot(entry)];
    return with_w(xyz(atom) + xyz(box->image_shifts[entry >> ENTRY_SLOT_BITS]), atom.w);
}
