// The test of whether an atom is within a radius of any atom of a cluster.
#pragma once

#include "kernels/layout.h"
#include "kernels/search/layout.h"

/// With positions counted from the cluster's first atom, |i - j|^2 = |j|^2 + (|i|^2 - 2 i.j): three
/// multiply-adds for each atom i.
typedef struct {
    float3 origin;
    float4 atoms[CLUSTER_SIZE];  // -2 i and |i|^2
    float3 lower, upper;         // the bounding box
    float radius_squared;
} Probe;

INLINE bool is_padding(float4 position) {
    return position.x == (float)PADDING_POSITION;
}

INLINE Probe make_probe(GLOBAL const float4* RESTRICT positions, int cluster, float radius) {
    Probe probe;
    probe.origin = probe.lower = probe.upper = xyz(positions[cluster * CLUSTER_SIZE]);
    float extent_squared = 0.0f;
    UNROLL
    for (int i = 0; i < CLUSTER_SIZE; ++i) {
        const float4 atom = positions[cluster * CLUSTER_SIZE + i];
        const float3 at = is_padding(atom) ? probe.origin : xyz(atom);
        const float3 offset = at - probe.origin;
        probe.atoms[i] = with_w(-2.0f * offset, dot(offset, offset));
        extent_squared = fmax(extent_squared, probe.atoms[i].w);
        probe.lower = make_float3(fmin(probe.lower.x, at.x), fmin(probe.lower.y, at.y),
                                  fmin(probe.lower.z, at.z));
        probe.upper = make_float3(fmax(probe.upper.x, at.x), fmax(probe.upper.y, at.y),
                                  fmax(probe.upper.z, at.z));
    }
    // The sum cancels, so rounding grows with the cluster; it must never lose a pair.
    probe.radius_squared = radius * radius + 4e-6f * (radius * radius + extent_squared);
    return probe;
}

INLINE bool reaches(const Probe* probe, float3 position) {
    const float3 j = position - probe->origin;
    float nearest = 0.0f;  // the first atom is the origin
    UNROLL
    for (int i = 1; i < CLUSTER_SIZE; ++i) {
        const float4 atom = probe->atoms[i];
        nearest = fmin(nearest, fma(atom.x, j.x, fma(atom.y, j.y, fma(atom.z, j.z, atom.w))));
    }
    return nearest + dot(j, j) < probe->radius_squared;
}
