#pragma once

// Reading a pair list on a CPU, with an entry in each lane.

#include "kernels/cpu/lanes.h"
#include "kernels/search/entry.h"

/// The positions and charges of the images that entries name. Leaves where their atoms are in
/// `slots`.
INLINE Lanes4 gather_images(IntLanes entries, GLOBAL const float4* positions,
                            GLOBAL const DeviceBox* box, Offsets* slots) {
    slots->all = (entries & (int)ENTRY_SLOT_MASK) * 4;
    Lanes4 atoms = gather_rows(positions, slots);
    const IntLanes images = entries >> (int)ENTRY_SLOT_BITS;
    Lanes4 shifts;
    // Entries come image by image, so most rounds have only one.
    if (true_lanes(images != images.s0) == 0) {
        GLOBAL const float* shift = (GLOBAL const float*)&box->image_shifts[images.s0];
        shifts.x = shift[0];
        shifts.y = shift[1];
        shifts.z = shift[2];
    } else {
        const Offsets offsets = {images * 4};
        shifts = gather_rows(box->image_shifts, &offsets);
    }
    atoms.x += shifts.x;
    atoms.y += shifts.y;
    atoms.z += shifts.z;
    return atoms;
}
