#pragma once

// The window that the mesh's constants select. `real` may be a vector.

#include "kernels/formulas/bspline.h"
#include "kernels/formulas/piecewise_window.h"

CONSTANT float window_pieces[] = {WINDOW_PIECES};

INLINE void window_weights(real fraction, real* weights, real* slopes) {
    if (!PROLATE_WINDOW) {
        bspline_weights(ORDER, fraction, weights, slopes);
        return;
    }
    real pieces[ORDER * WINDOW_TERMS];
    UNROLL
    for (int k = 0; k < ORDER * WINDOW_TERMS; ++k) pieces[k] = window_pieces[k];
    piecewise_weights(ORDER, pieces, WINDOW_TERMS, fraction, weights, slopes);
}
