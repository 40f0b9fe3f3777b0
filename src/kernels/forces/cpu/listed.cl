// Bonded terms and 1-4 pairs on a CPU. Each core has one worker, which takes block after block of
// fused terms.
#include "kernels/forces/cpu/private_forces.h"
#include "kernels/forces/listed_entry.h"

/// About 5 us of work. The virial is summed by block, so its rounding does not depend on the cores.
enum { BLOCK_ENTRIES = 64 };

KERNEL(1)
void listed_forces(int entries, GLOBAL const TermLayout* RESTRICT layouts,
                   GLOBAL const int4* RESTRICT entry_slots, GLOBAL const int* RESTRICT fifth_slots,
                   GLOBAL const float4* RESTRICT coefficient_rows,
                   GLOBAL const float* RESTRICT splines, GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const float4* RESTRICT positions, GLOBAL const DeviceBox* RESTRICT box,
                   GLOBAL Force* RESTRICT forces, GLOBAL Force* RESTRICT private_forces,
                   GLOBAL Worker* workers, int slots, GLOBAL long* RESTRICT potential_sums,
                   GLOBAL Status* status, int step_offset) {
    DECLARE_TEAM(team);
    const ListedScene scene = {fifth_slots, coefficient_rows, splines,
                               atom_info,   positions,        potential_sums,
                               status,      step_offset,      load_cell(box)};
    GLOBAL Force* own = forces_of_worker(global_id(), forces, private_forces, slots);
    const int shift = region_shift(slots);
    int4 regions = 0;
    Work work = {workers, (entries + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES, 1, 0};
    for (int2 block = claim_chunk(&work); block.x < block.y; block = claim_chunk(&work)) {
        Virial virial = no_virial();
        for (int index = block.x * BLOCK_ENTRIES; index < min(block.y * BLOCK_ENTRIES, entries);
             ++index) {
            const TermLayout layout = layouts[index];
            if (layout.atoms == 0) continue;
            regions |= (int4)(1) << (entry_slots[index] >> shift);
            if (MOST_ATOMS == 5 && layout.atoms == 5)
                regions.x |= 1 << (fifth_slots[index] >> shift);
            const FusedEnergies energies =
                apply_entry(&scene, index, layout, entry_slots[index], own, &virial);
            if (WITH_ENERGIES) team_add_energies(team, potential_sums, layout.kind, energies);
        }
        if (WITH_VIRIAL) team_add_virial(team, potential_sums, virial);
    }
    finish_work(&work, regions.x | regions.y | regions.z | regions.w);
}
