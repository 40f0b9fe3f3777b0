#include "kernels/box.h"
#include "kernels/sums.h"

INLINE int cell_of(float coordinate, float edge, int cells) {
    return clamp((int)(coordinate / edge * (float)cells), 0, cells - 1);
}

/// Sums the atoms' kinetic energies and their squares. `tallies` gets the bits of the largest,
/// which order as integers do, and after that the number of atoms in each cell.
KERNEL(TEAM_GROUP(128))
void summarise_motion(int owned_slots, int cells_x, int cells_y, int cells_z,
                      GLOBAL const float4* RESTRICT positions,
                      GLOBAL const float4* RESTRICT velocities,
                      GLOBAL const AtomInfo* RESTRICT atom_info,
                      GLOBAL const DeviceBox* RESTRICT box, GLOBAL long* sums,
                      GLOBAL int* tallies) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    float kinetic = 0.0f;
    if (slot < owned_slots && atom_info[slot].atom != NO_ATOM) {
        const float4 velocity = velocities[slot];
        if (velocity.w > 0.0f) kinetic = 0.5f * dot(xyz(velocity), xyz(velocity)) / velocity.w;

        const Cell cell = load_cell(box);
        float3 at = xyz(positions[slot]);
        at -= floor(at.z / cell.c.z) * cell.c;
        at -= floor(at.y / cell.b.y) * cell.b;
        at -= floor(at.x / cell.a.x) * cell.a;
        const int column =
            cell_of(at.x, cell.a.x, cells_x) * cells_y + cell_of(at.y, cell.b.y, cells_y);
        atomic_add_int(&tallies[1 + column * cells_z + cell_of(at.z, cell.c.z, cells_z)], 1);
    }
    int largest = as_int(kinetic);
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2)
        largest = max(largest, team_shuffle_xor_int(team, largest, mask));
    if (team_lane() == 0) atomic_max_int(&tallies[0], largest);
    team_add_to_sum(team, sums, 0, kinetic);
    team_add_to_sum(team, sums, 1, kinetic * kinetic);
}
