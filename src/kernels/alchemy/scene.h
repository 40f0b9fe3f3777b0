// What the parts of perturbed.cl share.
#pragma once

#include "kernels/formulas/lambda_parts.h"
#include "kernels/formulas/perturbed_term.h"

#include "kernels/alchemy/records.h"
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/sums.h"

CONSTANT int slope_sums[] = {SLOPE_SUMS};  // by part

typedef struct {
    GLOBAL const float4* positions;
    GLOBAL const AtomInfo* atom_info;
    GLOBAL const int* slot_of_atom;
    GLOBAL const DeviceBox* box;
    GLOBAL const float* lambdas;
    GLOBAL const float* foreign_lambdas;  // LAMBDA_PARTS for each of FOREIGN_STATES
    GLOBAL Force* forces;
    GLOBAL long* sums;
} Scene;

/// Every member of the team calls it. Perturbed pairs are listed in any order, so a deterministic
/// run may not add them up as floats. Teams in local memory do not either: the calls stand under
/// conditions, where PoCL 3.1 miscompiles their barriers.
INLINE void tally(Team team, const Scene* scene, int sum, float value) {
    if (DETERMINISTIC || DEVICE_SUBGROUP_SIZE == 0) {
        add_to_sum(scene->sums, sum, value);
    } else {
        team_add_to_sum(team, scene->sums, sum, value);
    }
}

INLINE void tally_row(Team team, const Scene* scene, int row, float3 moments) {
    tally(team, scene, SUM_VIRIAL + 3 * row, -0.5f * moments.x);
    tally(team, scene, SUM_VIRIAL + 3 * row + 1, -0.5f * moments.y);
    tally(team, scene, SUM_VIRIAL + 3 * row + 2, -0.5f * moments.z);
}

INLINE void tally_virial(Team team, const Scene* scene, Virial virial) {
    tally_row(team, scene, 0, virial.x);
    tally_row(team, scene, 1, virial.y);
    tally_row(team, scene, 2, virial.z);
}

/// Adds to the diagonal of the virial itself, of which a Virial holds -2 times.
INLINE void add_to_diagonal(Virial* virial, float3 diagonal) {
    virial->x.x -= 2.0f * diagonal.x;
    virial->y.y -= 2.0f * diagonal.y;
    virial->z.z -= 2.0f * diagonal.z;
}

INLINE void add_to_groups(const Scene* scene, int slot, int other, bool is_listed, float lj,
                          float coulomb) {
    const int first = group_pair_sums(scene->atom_info[slot].energy_group,
                                      scene->atom_info[other].energy_group, ENERGY_GROUPS);
    add_to_sum(scene->sums, first + (is_listed ? GROUP_LJ_14 : GROUP_LJ), lj);
    add_to_sum(scene->sums, first + (is_listed ? GROUP_COULOMB_14 : GROUP_COULOMB), coulomb);
}
