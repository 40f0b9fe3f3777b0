// Each work-item takes one distance restraint, on the rank that owns its first atom.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/records.h"
#include "kernels/formulas/distance_restraint.h"
#include "kernels/sums.h"

INLINE int2 slots_of_pair(int2 atoms, GLOBAL const int* slot_of_atom) {
    return make_int2(slot_of_atom[atoms.x], slot_of_atom[atoms.y]);
}

INLINE float3 link_between(int2 slots, GLOBAL const float4* positions, Cell cell) {
    return nearest_image(cell, xyz(positions[slots.y]) - xyz(positions[slots.x]));
}

/// Returns the energy.
INLINE float restrain_pairs(DistanceRestraintRecord record, GLOBAL const int2* pairs,
                            GLOBAL const int* slot_of_atom, GLOBAL const float4* positions,
                            Cell cell, GLOBAL Force* forces, Virial* virial) {
    float sum_of_powers = 0.0f;
    for (int k = 0; k < record.pair_count; ++k) {
        const int2 slots = slots_of_pair(pairs[k], slot_of_atom);
        sum_of_powers += inverse_sixth_power(link_between(slots, positions, cell));
    }
    const DistanceBounds bounds = {record.bounds.x, record.bounds.y, record.bounds.z,
                                   record.bounds.w};
    const RestrainedDistance restraint =
        restrain_distance(bounds, sum_of_powers, record.is_conservative ? 1 : record.pair_count);
    for (int k = 0; k < record.pair_count && restraint.slope != 0.0f; ++k) {
        const int2 slots = slots_of_pair(pairs[k], slot_of_atom);
        const float3 link = link_between(slots, positions, cell);
        const float3 gradient = restrained_pair_gradient(restraint, record.is_conservative, link);
        add_force(forces, slots.x, gradient);
        add_force(forces, slots.y, -gradient);
        add_to_virial(virial, link, -gradient);
    }
    return restraint.energy;
}

KERNEL(TEAM_GROUP(64))
void distance_restraints(int count, GLOBAL const DistanceRestraintRecord* RESTRICT restraints,
                         GLOBAL const int2* RESTRICT pairs, int energy_sum, int owned_slots,
                         GLOBAL const int* RESTRICT slot_of_atom,
                         GLOBAL const float4* RESTRICT positions,
                         GLOBAL const DeviceBox* RESTRICT box, GLOBAL Force* RESTRICT forces,
                         GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    Virial virial = no_virial();
    float energy = 0.0f;
    if (global_id() < count) {
        const DistanceRestraintRecord record = restraints[global_id()];
        const int owner = slot_of_atom[pairs[record.first_pair].x];
        if (owner != NO_SLOT && owner < owned_slots) {
            energy = restrain_pairs(record, pairs + record.first_pair, slot_of_atom, positions,
                                    load_cell(box), forces, &virial);
        }
    }
    if (WITH_VIRIAL) team_add_virial(team, potential_sums, virial);
    if (WITH_ENERGIES) team_add_to_sum(team, potential_sums, energy_sum, energy);
}
