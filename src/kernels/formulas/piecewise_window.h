#pragma once

#include "kernels/formulas/polynomial.h"

/// As bspline_weights(), for a window that is given by a polynomial in 2 fraction - 1 for each of
/// its points. `pieces` has their coefficients, `terms` for each.
INLINE void piecewise_weights(int order, const real* pieces, int terms, real fraction,
                              real* weights, real* slopes) {
    UNROLL
    for (int k = 0; k < order; ++k) {
        const Curve piece = polynomial_at(pieces + k * terms, terms - 1, 2 * fraction - 1);
        weights[k] = piece.value;
        slopes[k] = 2 * piece.slope;
    }
}
