// Bonded terms and 1-4 pairs. Each work-item takes one fused term.
#include "kernels/forces/listed_entry.h"

JOINABLE
KERNEL(TEAM_GROUP(128))
void listed_forces(int entries, GLOBAL const TermLayout* RESTRICT layouts,
                   GLOBAL const int4* RESTRICT entry_slots, GLOBAL const int* RESTRICT fifth_slots,
                   GLOBAL const float4* RESTRICT coefficient_rows,
                   GLOBAL const float* RESTRICT splines, GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const float4* RESTRICT positions, GLOBAL const DeviceBox* RESTRICT box,
                   GLOBAL Force* RESTRICT forces, GLOBAL long* RESTRICT potential_sums,
                   GLOBAL Status* status, int step_offset) {
    DECLARE_TEAM(team);
    const int index = global_id();
    const ListedScene scene = {fifth_slots, coefficient_rows, splines,
                               atom_info,   positions,        potential_sums,
                               status,      step_offset,      load_cell(box)};
    Virial virial = no_virial();

    TermLayout layout = {0, 0, TERM_connection, 0, 0};
    int4 four_slots = make_int4(0, 0, 0, 0);
    if (index < entries) {
        layout = layouts[index];
        four_slots = entry_slots[index];
    }
    FusedEnergies energies = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, false};
    if (layout.atoms != 0)
        energies = apply_entry(&scene, index, layout, four_slots, forces, &virial);

    if (WITH_VIRIAL) team_add_virial(team, potential_sums, virial);
    if (WITH_ENERGIES) team_add_energies(team, potential_sums, layout.kind, energies);
}
