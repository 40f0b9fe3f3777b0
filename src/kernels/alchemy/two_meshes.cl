// Mixes what the meshes of the states A and B have left in arrays of their own, and clears those.
#include "kernels/force_array.h"
#include "kernels/sums.h"

/// Work-item n takes slot n and, of the first ten, the virial's element n or else the energy.
KERNEL(128)
void mix_meshes(GLOBAL Force* RESTRICT forces_a, GLOBAL Force* RESTRICT forces_b,
                GLOBAL long* RESTRICT sums_a, GLOBAL long* RESTRICT sums_b, int mesh_energy_sum,
                GLOBAL const float* RESTRICT lambdas, int part, int energy_sum, int slope_sum,
                int owned_slots, GLOBAL Force* forces, GLOBAL long* potential_sums) {
    const int index = global_id();
    const float lambda = lambdas[part], rest = 1.0f - lambda;
    if (index < owned_slots) {
        const float3 force =
            rest * take_force(forces_a, index) + lambda * take_force(forces_b, index);
        if (CPU_SHAPES) {  // no atomics: a CPU runs one kernel at a time
            add_force_alone(forces, index, with_w(force, 0.0f));
        } else {
            add_force(forces, index, force);
        }
    }
    if (index > 9) return;
    const bool is_energy = index == 9;
    const int from = is_energy ? mesh_energy_sum : SUM_VIRIAL + index;
    const float2 a = take_sum(sums_a, from), b = take_sum(sums_b, from);
    const float change = (b.x - a.x) + (b.y - a.y);
    const int to = is_energy ? energy_sum : from;
    add_to_sum(potential_sums, to, a.x);
    add_to_sum(potential_sums, to, a.y + lambda * change);
    if (is_energy) add_to_sum(potential_sums, slope_sum, change);
}
