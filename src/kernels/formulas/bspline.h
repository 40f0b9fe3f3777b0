#pragma once

/// The weights of an atom on `order` consecutive grid points, and their derivatives by its grid
/// coordinate u. `fraction` is u - floor(u), and weight k belongs to the point floor(u) + k, up to
/// an offset that spreading and gathering share. The order is at least 3.
INLINE void bspline_weights(int order, real fraction, real* weights, real* slopes) {
    weights[0] = 1 - fraction;
    weights[1] = fraction;
    UNROLL
    for (int reached = 3; reached <= order; ++reached) {
        const int last = reached - 1;
        if (reached == order) {
            slopes[0] = -weights[0];
            UNROLL
            for (int k = 1; k < last; ++k) slopes[k] = weights[k - 1] - weights[k];
            slopes[last] = weights[last - 1];
        }
        const real scale = REAL(1.0) / last;
        weights[last] = scale * fraction * weights[last - 1];
        UNROLL
        for (int k = last - 1; k > 0; --k) {
            weights[k] = scale * ((fraction + (last - k)) * weights[k - 1] +
                                  ((k + 1) - fraction) * weights[k]);
        }
        weights[0] *= scale * (1 - fraction);
    }
}
