#pragma once

#include "kernels/eight_atoms.h"
#include "kernels/search/probe.h"

/// reaches() for eight positions that count from the probe's origin: a bit for each.
INLINE uint reached_among(const Probe* probe, EightAtoms j) {
    float8 nearest = (float8)(0.0f);
    UNROLL
    for (int i = 1; i < CLUSTER_SIZE; ++i) {
        const float4 atom = probe->atoms[i];
        const float8 value = atom.x * j.x + (atom.y * j.y + (atom.z * j.z + atom.w));
        nearest = value < nearest ? value : nearest;
    }
    return lane_bits(j.x * j.x + (j.y * j.y + (j.z * j.z + nearest)) < probe->radius_squared);
}
