// Position restraints and the electric field. Work-item n takes restraint n and, in a field, slot
// n.

#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/records.h"
#include "kernels/formulas/external.h"
#include "kernels/sums.h"

/// Returns the energy.
INLINE float restrain(RestraintRecord restraint, int slot, GLOBAL const float4* positions,
                      Cell cell, GLOBAL Force* forces, Virial* virial) {
    const float4 fraction = restraint.fraction;
    const float3 fixed_offset = xyz(restraint.fixed_offset), by_axis = xyz(restraint.by_axis);
    const float3 reference =
        fraction.x * cell.a + fraction.y * cell.b + fraction.z * cell.c + fixed_offset;
    const float3 displacement = nearest_image(cell, xyz(positions[slot]) - reference);

    float3 gradient = make_float3(0.0f, 0.0f, 0.0f);
    const float energy =
        restraint.is_flat_bottomed
            ? flat_bottomed_restraint(by_axis, fraction.w, restraint.fixed_offset.w, displacement,
                                      &gradient)
            : position_restraint(by_axis, displacement, &gradient);
    add_force(forces, slot, -gradient);
    const float3 moments = -2.0f * restraint_virial(displacement, fixed_offset, gradient);
    virial->x.x += moments.x;
    virial->y.y += moments.y;
    virial->z.z += moments.z;
    return energy;
}

INLINE float field_component(FieldRecord field, long step) {
    if (field.amplitude == 0.0f) return 0.0f;
    const ulong phase = field.phase_at_step_zero + field.phase_per_step * (ulong)step;
    const float radians_per_unit = 6.28318531f / 4294967296.0f;
    return field_strength(
        field.amplitude, (float)(int)(phase >> 32) * radians_per_unit,
        field.widths_at_that_step + (float)(step - field.step_near_peak) * field.widths_per_step);
}

INLINE void apply_field(GLOBAL const FieldRecord* field, long step, int slot,
                        GLOBAL const float4* positions, GLOBAL Force* forces) {
    const float charge = positions[slot].w;
    if (charge == 0.0f) return;
    add_force(forces, slot,
              charge * make_float3(field_component(field[0], step), field_component(field[1], step),
                                   field_component(field[2], step)));
}

JOINABLE
KERNEL(TEAM_GROUP(128))
void external_forces(int restraint_count, GLOBAL const RestraintRecord* RESTRICT restraints,
                     GLOBAL const FieldRecord* RESTRICT field, int step_offset, int owned_slots,
                     GLOBAL const int* RESTRICT slot_of_atom,
                     GLOBAL const float4* RESTRICT positions, GLOBAL const DeviceBox* RESTRICT box,
                     GLOBAL const Status* RESTRICT status, GLOBAL Force* RESTRICT forces,
                     GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    const int index = global_id();
    Virial virial = no_virial();
    float energy = 0.0f;
    bool is_flat_bottomed = false;
    if (index < restraint_count) {
        const RestraintRecord restraint = restraints[index];
        const int slot = slot_of_atom[restraint.atom];
        is_flat_bottomed = restraint.is_flat_bottomed;
        if (slot != NO_SLOT && slot < owned_slots)
            energy = restrain(restraint, slot, positions, load_cell(box), forces, &virial);
    }
    if (HAS_FIELD && index < owned_slots)
        apply_field(field, status->step + step_offset, index, positions, forces);

    if (WITH_VIRIAL) team_add_virial(team, potential_sums, virial);
    if (WITH_ENERGIES && HARMONIC_SUM != NO_SUM)
        team_add_to_sum(team, potential_sums, HARMONIC_SUM, is_flat_bottomed ? 0.0f : energy);
    if (WITH_ENERGIES && FLAT_BOTTOMED_SUM != NO_SUM)
        team_add_to_sum(team, potential_sums, FLAT_BOTTOMED_SUM, is_flat_bottomed ? energy : 0.0f);
}
