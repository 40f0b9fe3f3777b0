#pragma once

// A cluster's atoms side by side.

#include "kernels/layout.h"

typedef struct {
    float8 x, y, z, w;
} EightAtoms;

/// Transposes within the halves of a register: each argument is an atom and the fourth after it.
INLINE EightAtoms side_by_side(float8 first, float8 second, float8 third, float8 fourth) {
    const float16 low = (float16)(first, second), high = (float16)(third, fourth);
    const float16 xy = (float16)(low.s08194c5d, high.s08194c5d);
    const float16 zw = (float16)(low.s2a3b6e7f, high.s2a3b6e7f);
    const EightAtoms atoms = {xy.s018945cd, xy.s23ab67ef, zw.s018945cd, zw.s23ab67ef};
    return atoms;
}

INLINE EightAtoms load_eight_atoms(GLOBAL const float4* atoms) {
    return side_by_side((float8)(atoms[0], atoms[4]), (float8)(atoms[1], atoms[5]),
                        (float8)(atoms[2], atoms[6]), (float8)(atoms[3], atoms[7]));
}
