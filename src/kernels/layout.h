// Records in device memory that the host reads or writes too.
#pragma once

enum {
    CLUSTER_SIZE = 8,
    NO_ATOM = -1,  // the atom of a padding slot
    NO_SLOT = -1,  // the slot of an atom that is not on this rank
};

/// Padding sits here on every axis, beyond any cut-off.
enum { PADDING_POSITION = 1000000 };

/// The periodic images that a pair list can name: up to IMAGES_X box vectors either way along a,
/// IMAGES_Y along b, and none or one along c.
enum {
    IMAGES_X = 3,
    IMAGES_Y = 2,
    IMAGE_COUNT = (2 * IMAGES_X + 1) * (2 * IMAGES_Y + 1) * 2,
};

typedef struct {
    float4 a, b, c;  // c.w is 1 / c.z, or zero between walls
    float4 inverse;  // 1 / a.x, 1 / b.y, 1 / c.z and 1 / volume
    float4 image_shifts[IMAGE_COUNT];
} DeviceBox;

/// Who is in a slot.
typedef struct {
    int atom;           // its index in the system, or NO_ATOM
    int template_atom;  // its row in the tables that are kept per molecule type
    int thermostat_group;
    uchar motion_group, energy_group, acceleration_group;
    uchar frozen_axes;  // bits, from x up
} AtomInfo;

/// Why the device stopped advancing.
enum {
    RUNNING = 0,
    HALT_LIST_OVERFLOW,
    HALT_LISTS_OUTRUN,
    HALT_NOT_FINITE,
    HALT_RUNAWAY_ATOM,
    HALT_CONSTRAINT_FAILURE,
    HALT_BOX_TOO_SMALL,
    HALT_EXCLUSION_TOO_FAR,
    HALT_BEYOND_TABLE,
    HALT_BEYOND_WALL,
    HALT_ON_ANOTHER_RANK,
    HALT_PULL_FAULT,  // halt_atom is the coordinate times PULL_FAULT_COUNT, plus the fault
};

typedef struct {
    float per_hot_speed;  // an atom is hot if v^2 times this exceeds its inverse mass
    float outlier_ratio;  // a single atom with so many times that energy outruns the lists
} SpeedLimits;

/// How much motion the pair lists' buffers allow for. Zeros allow any.
typedef struct {
    SpeedLimits speeds;
    int most_hot_atoms;  // summed over the steps since a search
    float shortest_edges[3];
} ListGuard;

typedef struct {
    long step;  // of the first step in the running plan
    int halt;
    int halt_offset;  // steps into the plan
    int halt_atom;
    int listed_terms;    // how many this rank computes
    int entries_needed;  // by the longest row of a pair list
    int masks_needed;
    int hot_atoms;
    int is_outrun;  // the step that sets this is completed, and the next one halts
    ListGuard guard;
    int has_left_patch;  // an atom is beyond this rank's part of the mesh, and needs a search
    int unused;
} Status;
