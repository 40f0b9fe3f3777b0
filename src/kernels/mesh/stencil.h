#pragma once

// The grid points that an atom touches, and their weights.

#include "kernels/mesh/place.h"
#include "kernels/mesh/window.h"

/// A stencil's points and weights along one axis.
typedef struct {
    float weights[ORDER];
    float slopes[ORDER];
    int offsets[ORDER];  // in floats on a patch, in bytes on a tile
} Taps;

INLINE Taps taps_on_patch(Place place, Patch patch, int axis) {
    Taps taps;
    window_weights(place.fraction[axis], taps.weights, taps.slopes);
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        taps.offsets[k] = wrapped_once(place.first[axis] + k, axis) * patch_step(patch, axis);
        finish_here(taps.offsets[k]);
    }
    return taps;
}

/// The potential's gradient in grid units, from values in local memory or else in global memory.
INLINE float3 interpolate_gradient(Taps x, Taps y, Taps z, bool is_local, LOCAL const uchar* tile,
                                   GLOBAL const float* potential) {
    float3 gradient = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        float value = 0.0f, along_x = 0.0f, along_y = 0.0f;
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            float row_value = 0.0f, row_slope = 0.0f;
            finish_here(y.offsets[j]);
            UNROLL
            for (int i = 0; i < ORDER; ++i) {
                finish_here(x.offsets[i]);
                const int offset = z.offsets[k] + y.offsets[j] + x.offsets[i];
                const float at_point =
                    is_local ? *(LOCAL const float*)(tile + offset) : potential[offset];
                row_value += x.weights[i] * at_point;
                row_slope += x.slopes[i] * at_point;
                if (is_local) continue;
                // Few atoms come this way, and each load under way holds a long address.
                finish_here(row_value);
                finish_here(row_slope);
            }
            value += y.weights[j] * row_value;
            along_x += y.weights[j] * row_slope;
            along_y += y.slopes[j] * row_value;
            finish_here(value);
            finish_here(along_x);
            finish_here(along_y);
        }
        gradient +=
            make_float3(z.weights[k] * along_x, z.weights[k] * along_y, z.slopes[k] * value);
    }
    return gradient;
}

INLINE float3 gradient_on_patch(Place place, Patch patch, GLOBAL const float* potential) {
    return interpolate_gradient(taps_on_patch(place, patch, 0), taps_on_patch(place, patch, 1),
                                taps_on_patch(place, patch, 2), false, 0, potential);
}
