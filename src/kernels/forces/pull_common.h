// What the pull code's potentials and constraints share.
#pragma once

#include "kernels/box.h"
#include "kernels/forces/pull_records.h"
#include "kernels/formulas/pull.h"
#include "kernels/status.h"
#include "kernels/sums.h"

typedef struct {
    float3 base, offset;  // their sum is the centre, but would round away digits of a link
    float3 force;
    float3 mean_on_circle;  // only for cosine weighting
    CylinderSums sums;      // only for a cylinder
} PullCentre;

typedef char centre_fits_scratch[sizeof(PullCentre) <= PULL_SCRATCH_BYTES ? 1 : -1];
typedef char measure_fits_scratch[sizeof(PullMeasure) <= PULL_SCRATCH_BYTES ? 1 : -1];

INLINE PullCell load_pull_cell(GLOBAL const DeviceBox* box) {
    PullCell cell;
    cell.a = xyz(box->a);
    cell.b = xyz(box->b);
    cell.c = period_c(load_cell(box));
    return cell;
}

INLINE PullRule load_rule(GLOBAL const PullCoordinateRecord* coordinate, float steps_taken) {
    PullRule rule;
    rule.type = coordinate->type;
    rule.geometry = coordinate->geometry;
    rule.axes = xyz(coordinate->axes);
    rule.direction = xyz(coordinate->direction);
    rule.reference = coordinate->first_reference + coordinate->reference_per_step * steps_taken;
    rule.k = coordinate->k;
    return rule;
}

/// On several ranks `places` has every member's position, and on one it has the slots'.
INLINE float3 place_of_member(int member, GLOBAL const PullMemberRecord* members,
                              GLOBAL const int* slot_of_atom, GLOBAL const float4* places) {
    return xyz(places[IS_GATHERED ? member : slot_of_atom[members[member].atom]]);
}

INLINE void add_row_of_virial(GLOBAL long* sums, int row, float3 moments) {
    add_to_sum(sums, SUM_VIRIAL + 3 * row, -0.5f * moments.x);
    add_to_sum(sums, SUM_VIRIAL + 3 * row + 1, -0.5f * moments.y);
    add_to_sum(sums, SUM_VIRIAL + 3 * row + 2, -0.5f * moments.z);
}

INLINE void add_pull_virial(GLOBAL long* sums, Virial virial) {
    add_row_of_virial(sums, 0, virial.x);
    add_row_of_virial(sums, 1, virial.y);
    add_row_of_virial(sums, 2, virial.z);
}

INLINE bool has_row(long step, int row_interval) {
    return row_interval > 0 && step % max(row_interval, 1) == 0;
}

/// The readings are a ring of rows, by step. One more row follows it, for any other step.
INLINE int row_of(long step, int row_interval) {
    if (row_interval == 0) return 0;
    return (int)(has_row(step, row_interval) ? step / row_interval % PULL_ROW_CAPACITY
                                             : (long)PULL_ROW_CAPACITY);
}
