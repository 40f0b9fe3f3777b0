// The two walls. Each work-item takes one owned slot.
#include "kernels/force_array.h"
#include "kernels/formulas/slab.h"
#include "kernels/status.h"
#include "kernels/sums.h"

/// `coefficients` has the attraction and the repulsion of the lower wall and then of the upper, by
/// template atom. `last_group` is the upper wall's energy group.
KERNEL(TEAM_GROUP(128))
void wall_forces(GLOBAL const float4* RESTRICT coefficients, int power, float linear_below,
                 int last_group, int energy_sum, int step_offset, int owned_slots,
                 GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const DeviceBox* RESTRICT box, GLOBAL Status* status,
                 GLOBAL Force* RESTRICT forces, GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    float energy = 0.0f, virial = 0.0f, force = 0.0f;
    if (slot < owned_slots && atom_info[slot].atom != NO_ATOM) {
        const AtomInfo info = atom_info[slot];
        const float4 both = coefficients[info.template_atom];
        const float z = positions[slot].z;
        UNROLL
        for (int wall = 0; wall < 2; ++wall) {
            const float attraction = wall ? both.z : both.x, repulsion = wall ? both.w : both.y;
            if (attraction == 0.0f && repulsion == 0.0f) continue;
            const float distance = wall ? box->c.z - z : z;
            if (distance <= 0.0f && linear_below <= 0.0f)
                halt(status, HALT_BEYOND_WALL, step_offset, info.atom);
            const WallPush push = wall_push(power, attraction, repulsion, linear_below, distance);
            force += wall ? -push.force : push.force;
            energy += push.energy;
            virial += push.virial;
            if (!WITH_ENERGIES) continue;
            const int pair =
                group_pair_sums(info.energy_group, last_group - 1 + wall, last_group + 1);
            add_to_sum(potential_sums, pair + GROUP_LJ, push.energy);
        }
        if (force != 0.0f) add_force(forces, slot, make_float3(0.0f, 0.0f, force));
    }
    if (WITH_VIRIAL) team_add_to_sum(team, potential_sums, SUM_VIRIAL + 8, virial);
    if (WITH_ENERGIES) team_add_to_sum(team, potential_sums, energy_sum, energy);
}
