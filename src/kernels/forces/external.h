// Position restraints and the electric field.
#pragma once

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
