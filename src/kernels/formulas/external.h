#pragma once

// Forces from outside the system: position restraints and the electric field.

#include "kernels/formulas/chain.h"

// A restraint takes the atom's displacement from its reference position, adds the derivative by
// that to `gradient`, and returns its energy.

INLINE real position_restraint(real3 k, real3 displacement, real3* gradient) {
    const real3 pull = k * displacement;
    *gradient += pull;
    return REAL(0.5) * dot(pull, displacement);
}

/// Keeps the atom within `radius`, or outside it if that is negative. The distance is measured
/// along the axes where `axes` is 1: a sphere, a cylinder or a layer.
INLINE real flat_bottomed_restraint(real3 axes, real radius, real k, real3 displacement,
                                    real3* gradient) {
    const real3 radial = axes * displacement;
    const real r2 = dot(radial, radial), inverse_r = inverse_length(radial);
    const real excess = r2 * inverse_r - fabs(radius);
    if (r2 == 0 || (radius < 0 ? excess >= 0 : excess <= 0)) return 0;
    *gradient += radial * (k * excess * inverse_r);
    return REAL(0.5) * k * excess * excess;
}

/// A restraint's virial, of which GROMACS keeps the diagonal alone. `fixed_offset` is the part of
/// the reference position that does not scale with the box.
INLINE real3 restraint_virial(real3 displacement, real3 fixed_offset, real3 gradient) {
    return (displacement + fixed_offset) * gradient * REAL(0.5);
}

/// One component of the field. `widths_from_peak` is zero for a field that is not a pulse.
INLINE real field_strength(real amplitude, real phase, real widths_from_peak) {
    return amplitude * cos(phase) * exp(REAL(-0.5) * widths_from_peak * widths_from_peak);
}
