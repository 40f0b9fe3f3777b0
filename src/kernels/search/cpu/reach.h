#pragma once

// reaches() for atoms side by side. The includer defines `real` as their vector.

#include "kernels/search/probe.h"

/// From positions that count from the probe's origin, to the nearest atom of its cluster.
INLINE real squared_gap(const Probe* probe, real x, real y, real z) {
    real nearest = 0.0f;
    UNROLL
    for (int i = 1; i < CLUSTER_SIZE; ++i) {
        const float4 atom = probe->atoms[i];
        const real value = atom.x * x + (atom.y * y + (atom.z * z + atom.w));
        nearest = value < nearest ? value : nearest;
    }
    return x * x + (y * y + (z * z + nearest));
}
