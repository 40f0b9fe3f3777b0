// One fused term: a main term and its attached terms on one chain of atoms, which share the loads
// of positions and the atomic additions of forces.
#pragma once

#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/records.h"
#include "kernels/formulas/terms.h"
#include "kernels/sums.h"

/// At least the six coefficients that any formula may name.
#define MAIN_ROWS (MOST_COEFFICIENTS > 8 ? (MOST_COEFFICIENTS + 3) / 4 : 2)

typedef struct {
    float main, angle, bond, lj_14, coulomb_14;
    bool has_no_value;  // the main term has left its table
} FusedEnergies;

INLINE void unpack_row(float4 row, float* coefficients) {
    coefficients[0] = row.x;
    coefficients[1] = row.y;
    coefficients[2] = row.z;
    coefficients[3] = row.w;
}

INLINE float main_term(TermLayout layout, GLOBAL const float4* rows, GLOBAL const float* splines,
                       const float3* link, float3* gradient, bool* has_no_value) {
    float coefficients[4 * MAIN_ROWS];
    UNROLL
    for (int row = 0; row < MAIN_ROWS; ++row) {
        unpack_row(row < layout.main_rows ? rows[row] : make_float4(0.0f, 0.0f, 0.0f, 0.0f),
                   coefficients + 4 * row);
    }
    const int is_main_kind[] = {IS_MAIN_KIND};
    *has_no_value = leaves_its_table(is_main_kind, layout.kind, coefficients, link);
    return chain_term(is_main_kind, layout.kind, coefficients, MOST_COEFFICIENTS, splines, link,
                      gradient);
}

INLINE float attached_term(int kind, float4 row, const float3* link, float3* gradient) {
    float coefficients[8] = {0.0f};
    unpack_row(row, coefficients);
    return chain_term(0, kind, coefficients, 4, 0, link, gradient);
}

/// Links past the end of the chain are zero, and so stay their gradients.
INLINE FusedEnergies compute_fused_term(TermLayout layout, GLOBAL const float4* coefficient_rows,
                                        GLOBAL const float* splines, const float3* link,
                                        float3* gradient) {
    FusedEnergies energies = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, false};
    GLOBAL const float4* row = coefficient_rows + layout.first_row;
    energies.main = main_term(layout, row, splines, link, gradient, &energies.has_no_value);
    row += layout.main_rows;

    const int attached = layout.attached & ATTACHED_TERMS;
    if (attached & ATTACHED_ANGLE)
        energies.angle = attached_term(ANGLE_KIND, *row++, link, gradient);
    if (attached & ATTACHED_BOND) energies.bond = attached_term(BOND_KIND, *row++, link, gradient);
    if (attached & ATTACHED_PAIR) {
        const float4 pair = *row;
        const float3 across = link[0] + link[1] + link[2];
        float3 by_across = make_float3(0.0f, 0.0f, 0.0f);
        energies.lj_14 = listed_pair(pair.x, pair.y, pair.z, across, &by_across);
        energies.coulomb_14 = listed_coulomb_energy(pair.z, across);
        gradient[0] += by_across;
        if (layout.atoms == 4) {
            gradient[1] += by_across;
            gradient[2] += by_across;
        }
    }
    return energies;
}

INLINE void load_links(int atoms, const int* slots, GLOBAL const float4* positions, Cell cell,
                       float3* link) {
    float3 previous = xyz(positions[slots[0]]);
    UNROLL
    for (int k = 0; k < MAX_LINKS; ++k) {
        const bool exists = k + 1 < MOST_ATOMS && k + 1 < atoms;
        const float3 next = exists ? xyz(positions[slots[k + 1]]) : previous;
        link[k] = k + 1 < MOST_ATOMS ? nearest_image(cell, next - previous)
                                     : make_float3(0.0f, 0.0f, 0.0f);
        previous = next;
    }
}

/// A CPU's worker has its array to itself.
INLINE void add_listed_force(GLOBAL Force* forces, int slot, float3 force) {
    if (CPU_SHAPES) {
        add_force_alone(forces, slot, with_w(force, 0.0f));
    } else {
        add_force(forces, slot, force);
    }
}

INLINE void apply_gradients(int atoms, const int* slots, const float3* link, const float3* gradient,
                            GLOBAL Force* forces, Virial* virial) {
    float3 from_before = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int k = 0; k + 1 < MOST_ATOMS; ++k) {
        if (k < atoms) add_listed_force(forces, slots[k], gradient[k] + from_before);
        from_before = -gradient[k];
        add_to_virial(virial, link[k], from_before);
    }
    if (atoms == MOST_ATOMS) add_listed_force(forces, slots[MOST_ATOMS - 1], from_before);
}
