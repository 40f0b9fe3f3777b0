// Masses and constraint lengths that depend on lambda. Constants: MASS_SLOPE_SUM and
// CONSTRAINT_SLOPE_SUM, each NO_SUM if nothing of its kind is perturbed.
#pragma once

#include "kernels/formulas/lambda_parts.h"
#include "kernels/layout.h"
#include "kernels/sum_layout.h"

#define PERTURBS_MASSES (MASS_SLOPE_SUM != NO_SUM)
#define PERTURBS_LENGTHS (CONSTRAINT_SLOPE_SUM != NO_SUM)

/// The inverse mass that is stored with a velocity may be of another lambda. Kernels look it up
/// here instead, so that no launch has to renew it.
typedef struct {
    GLOBAL const float2* by_template;  // the mass in state A, and its change
    GLOBAL const AtomInfo* atom_info;
    GLOBAL const float* lambdas;
} Masses;

INLINE float mass_change(Masses masses, int slot) {
    return masses.by_template[masses.atom_info[slot].template_atom].y;
}

/// A velocity with its present inverse mass.
INLINE float4 weighed(Masses masses, int slot, float4 velocity) {
    if (!PERTURBS_MASSES) return velocity;
    const float2 mass = masses.by_template[masses.atom_info[slot].template_atom];
    if (velocity.w > 0.0f && mass.y != 0.0f)
        velocity.w = 1.0f / (mass.x + masses.lambdas[LAMBDA_MASS] * mass.y);
    return velocity;
}

/// In slow growth, lengths belong to the step that the atoms move to, whose lambda is `ahead`.
INLINE float lambda_of_lengths(GLOBAL const float* lambdas, float ahead) {
    return PERTURBS_LENGTHS ? lambdas[LAMBDA_BONDED] + ahead : 0.0f;
}
