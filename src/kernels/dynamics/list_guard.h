// Watches how far atoms and the box move in each step, against what the pair lists allow for.
// Thermal motion rarely passes the first test, so the watch costs no memory traffic.
#pragma once

#include "kernels/layout.h"

/// Nothing here waits for memory: the next step compares the count with its limit.
INLINE void watch_atom(GLOBAL Status* status, SpeedLimits limits, float3 velocity,
                       float inverse_mass) {
    const float heat = dot(velocity, velocity) * limits.per_hot_speed;
    if (heat <= inverse_mass || inverse_mass == 0.0f) return;
    atomic_add_int(&status->hot_atoms, 1);
    if (heat > limits.outlier_ratio * inverse_mass) atomic_max_int(&status->is_outrun, 1);
}

INLINE void watch_edge(GLOBAL Status* status, int axis, float edge) {
    if (edge < status->guard.shortest_edges[axis]) status->is_outrun = 1;
}
