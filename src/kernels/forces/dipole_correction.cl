// The dipole of the owned atoms along z, and then the forces of the dipole of all ranks.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/formulas/slab.h"
#include "kernels/sums.h"

/// The dipole is summed in fixed point, in so many parts to an e nm.
#define DIPOLE_PARTS 16777216.0f

/// In the box, or beside the atom's leader in it. `to_leaders` is by template atom.
INLINE float height_of(int slot, Cell cell, GLOBAL const float4* positions,
                       GLOBAL const AtomInfo* atom_info, GLOBAL const int* slot_of_atom,
                       GLOBAL const int* to_leaders) {
    const AtomInfo info = atom_info[slot];
    const float leader = positions[slot_of_atom[info.atom + to_leaders[info.template_atom]]].z;
    const float above = positions[slot].z - leader;
    const float images = floor(leader * cell.images_per_z) + rint(above * cell.images_per_z);
    return positions[slot].z - images * cell.c.z;
}

/// A work-item takes several slots, to save atomics.
KERNEL(TEAM_GROUP(128))
void sum_dipole(int owned_slots, GLOBAL const float4* RESTRICT positions,
                GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const int* RESTRICT slot_of_atom,
                GLOBAL const int* RESTRICT to_leaders, GLOBAL const DeviceBox* RESTRICT box,
                GLOBAL long* RESTRICT dipole) {
    DECLARE_TEAM(team);
    const Cell cell = load_cell(box);
    float share = 0.0f;
    for (int slot = global_id(); slot < owned_slots; slot += global_size()) {
        const float charge = positions[slot].w;
        if (charge != 0.0f)
            share += charge * height_of(slot, cell, positions, atom_info, slot_of_atom, to_leaders);
    }
    share = team_sum(team, share);
    if (team_lane() == 0 && share != 0.0f)
        atomic_add_long(dipole, (long)rint(share * DIPOLE_PARTS));
}

/// One rank `has_slab_energy`.
KERNEL(TEAM_GROUP(128))
void correct_dipole(GLOBAL const long* RESTRICT dipole, float strength_times_volume,
                    float net_charge, int with_energies, int has_slab_energy, int energy_sum,
                    int owned_slots, GLOBAL const float4* RESTRICT positions,
                    GLOBAL const AtomInfo* RESTRICT atom_info,
                    GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const int* RESTRICT to_leaders,
                    GLOBAL const DeviceBox* RESTRICT box, GLOBAL Force* RESTRICT forces,
                    GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    const Cell cell = load_cell(box);
    const SlabMoments slab = {strength_times_volume * box->inverse.w, (float)*dipole / DIPOLE_PARTS,
                              net_charge};
    float energy = slot == 0 && has_slab_energy ? dipole_energy_of_slab(slab, cell.c.z) : 0.0f;
    if (slot < owned_slots && positions[slot].w != 0.0f) {
        const float charge = positions[slot].w;
        const float z = height_of(slot, cell, positions, atom_info, slot_of_atom, to_leaders);
        add_force(forces, slot, make_float3(0.0f, 0.0f, dipole_force(slab, charge, z)));
        energy += dipole_energy_of_atom(slab, charge, z);
    }
    team_add_to_sum(team, potential_sums, energy_sum, with_energies ? energy : 0.0f);
}
