#pragma once

#include "kernels/dynamics/records.h"

/// k T of a bath at a step, after annealing.
INLINE float bath_thermal_energy(GLOBAL const CouplingParameters* coupling,
                                 GLOBAL const AnnealingPoint* all_points, int index, long step) {
    GLOBAL const BathParameters* bath = &coupling->bath[index];
    if (bath->points == 0) return bath->thermal_energy;
    GLOBAL const AnnealingPoint* points = all_points + bath->first_point;
    long tick = coupling->tick_of_step_zero + step * TICKS_PER_STEP;
    if (bath->period > 0) tick %= bath->period;
    if (tick <= points[0].tick) return points[0].thermal_energy;
    for (int next = 1; next < bath->points; ++next) {
        if (tick > points[next].tick) continue;
        const AnnealingPoint from = points[next - 1];
        const AnnealingPoint to = points[next];
        const float progress = (float)(tick - from.tick) / (float)(to.tick - from.tick);
        return from.thermal_energy + progress * (to.thermal_energy - from.thermal_energy);
    }
    return points[bath->points - 1].thermal_energy;
}
