// Frozen and accelerated atoms.
#pragma once

#include "kernels/formulas/triangle.h"

/// Frozen axes are bits, from x up.
enum { WHOLLY_FROZEN = 7 };

INLINE real3 free_part(real3 vector, int frozen_axes) {
    return make_real3(frozen_axes & 1 ? 0 : vector.x, frozen_axes & 2 ? 0 : vector.y,
                      frozen_axes & 4 ? 0 : vector.z);
}

/// As in GROMACS, constraints move a partly frozen atom as if it were free, and then it is put
/// back. A wholly frozen atom keeps only this share of its inverse mass.
INLINE real weight_in_constraints(real inverse_mass, int frozen_axes, real frozen_share) {
    return frozen_axes == WHOLLY_FROZEN ? frozen_share * inverse_mass : inverse_mass;
}

/// The image of a position inside the brick that the box's diagonal spans.
INLINE real3 image_inside(real3 position, Triangle box, bool wraps_z) {
    if (wraps_z)
        position -= floor(position.z / box.at[ZZ]) * make_real3(box.at[ZX], box.at[ZY], box.at[ZZ]);
    position -= floor(position.y / box.at[YY]) * make_real3(box.at[YX], box.at[YY], 0);
    position.x -= floor(position.x / box.at[XX]) * box.at[XX];
    return position;
}

/// How far a strain moves an atom whose image inside the box keeps its frozen coordinates.
INLINE real3 shift_unless_frozen(real3 position, Triangle box, bool wraps_z, Triangle strain,
                                 int frozen_axes) {
    // Crystals have atoms on the lower faces, and rounding must not part them from their
    // neighbours.
    const real3 margin = make_real3(REAL(1e-5), REAL(1e-5), REAL(1e-5));
    const real3 inside = image_inside(position + margin, box, wraps_z) - margin;
    return times_lower(position - inside, strain) +
           free_part(times_lower(inside, strain), frozen_axes);
}

/// The shape of a cosine acceleration, and of the flow that it drives.
INLINE real cosine_profile(real z, real height) {
    return cos(REAL(6.283185307179586) * z / height);
}
