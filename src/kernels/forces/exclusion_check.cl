#include "kernels/box.h"
#include "kernels/forces/records.h"
#include "kernels/status.h"

/// Halts if an owned atom is beyond the cut-off from one of its excluded partners.
KERNEL(128)
void check_exclusions(int owned_slots, GLOBAL const int* RESTRICT starts,
                      GLOBAL const ExcludedPartner* RESTRICT partners,
                      GLOBAL const AtomInfo* RESTRICT atom_info,
                      GLOBAL const int* RESTRICT slot_of_atom,
                      GLOBAL const float4* RESTRICT positions, GLOBAL const DeviceBox* RESTRICT box,
                      GLOBAL Status* status) {
    const int slot = global_id();
    if (slot >= owned_slots || atom_info[slot].atom == NO_ATOM) return;
    const AtomInfo info = atom_info[slot];
    const Cell cell = load_cell(box);
    for (int row = starts[info.template_atom]; row < starts[info.template_atom + 1]; ++row) {
        const float4 partner = positions[slot_of_atom[info.atom + partners[row].offset]];
        const float3 apart = nearest_image(cell, xyz(partner) - xyz(positions[slot]));
        if (dot(apart, apart) >= partners[row].cutoff_squared)
            halt(status, HALT_EXCLUSION_TOO_FAR, 0, info.atom);
    }
}
