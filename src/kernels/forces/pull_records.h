// The pull code's tables in device memory.
#pragma once

#include "kernels/formulas/pull_kinds.h"

enum {
    NO_CYLINDER = -1,
    NO_COSINE_AXIS = -1,
    PULL_ROW_CAPACITY = 2048,
    PULL_SCRATCH_BYTES = 128,  // holds any of the structures that only kernels see
};

/// An atom in one group.
typedef struct {
    int atom, group;
    float share;  // of the group's weighted mass
} PullMemberRecord;

typedef struct {
    int first_member, end_member;
    int first_part, end_part;  // a team sums each part
    int reference_member;
    int cylinder;  // the coordinate whose cylinder this is
    int cosine_axis;
    int is_constrained;
    float inverse_mass;  // zero unless a constraint can move it
    float friction_loss;
} PullGroupRecord;

/// An atom in one group that a constraint moves. An atom's records are consecutive.
typedef struct {
    int atom, group;
    float mobility;
} PullMoverRecord;

/// A part's sums. An ordinary group has only `first`: its weighted offsets from the origin, or
/// places on the circle.
typedef struct {
    float4 origin, first, second;
} PullPartRecord;

typedef struct {
    float4 axes, direction, origin;
    int type, geometry;
    int groups[PULL_MOST_GROUPS];
    float first_reference, reference_per_step, k, k_slope;  // the last by the restraint lambda
} PullCoordinateRecord;

typedef struct {
    long first_step;
    float first_time, time_step;
} PullClockRecord;

/// One coordinate at one step.
typedef struct {
    float value, reference, force, unused;
    float4 links[PULL_MOST_LINKS];
    float4 centres[PULL_MOST_GROUPS];
} PullReadingRecord;
