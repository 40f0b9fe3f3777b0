// The records behind listed forces and virtual sites, as the host writes them.
#pragma once

/// The terms that a fused term may carry beside its main one.
enum {
    ATTACHED_ANGLE = 1,  // on its first three atoms
    ATTACHED_BOND = 2,   // on its first two
    ATTACHED_PAIR = 4,   // between its ends
};

/// What to compute on a chain of atoms. Coefficients lie in rows of four: the main term's, and then
/// one row for each attached term.
typedef struct {
    int first_row;
    uchar atoms;  // zero in an unused entry
    uchar kind;   // of the main term; TERM_connection for none
    uchar main_rows;
    uchar attached;
} TermLayout;

/// A fused term in a molecule type. Its atoms count from the one whose rank computes it.
typedef struct {
    int4 offsets;
    TermLayout layout;
    int fifth_offset;
    int unused;
} FusedTermTemplate;

/// The reference position is box x fraction + fixed_offset.
typedef struct {
    float4 fraction;      // w: the radius of a flat bottom
    float4 fixed_offset;  // w: its force constant
    float4 by_axis;       // a harmonic restraint's force constants, or a flat bottom's axes
    int atom;
    int is_flat_bottomed;
    int unused[2];
} RestraintRecord;

/// A distance restraint, whose pairs of atoms lie in a table of their own.
typedef struct {
    float4 bounds;  // as DistanceBounds
    int first_pair, pair_count;
    int is_conservative;
    int unused;
} DistanceRestraintRecord;

/// One component of the electric field. Phases count 2^64 to a turn, so that they wrap exactly and
/// are as precise at the last step of a run as at the first.
typedef struct {
    ulong phase_at_step_zero;
    ulong phase_per_step;
    long step_near_peak;
    float widths_at_that_step;  // from the peak
    float widths_per_step;
    float amplitude;  // force per charge
    int unused;
} FieldRecord;

/// The virtual site that a template atom is.
typedef struct {
    int level;  // zero for a real atom; otherwise more than the level of any parent
    int kind;
    int first_parent;
    int parent_count;
} SiteTemplate;

typedef struct {
    int offset;       // from the site
    float parameter;  // parent k holds the site's parameter k, which for a mean is its own weight
} SiteParent;

enum { NEAR_PARENTS = 4 };  // only a mean has more

typedef struct {
    int slots[NEAR_PARENTS];
    float parameters[NEAR_PARENTS];
} __attribute__((aligned(16))) NearParents;

/// A later atom of the molecule that a template atom excludes.
typedef struct {
    int offset;
    float cutoff_squared;
} ExcludedPartner;
