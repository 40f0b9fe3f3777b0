// Records of the dynamics kernels that the host reads or writes too.
#pragma once

/// The parts of the list of update groups. Each starts on a new work-group, so that kinds do not
/// diverge within a team; the slowest kind comes first.
enum { LIST_OF_STARS, LIST_OF_WATERS, LIST_OF_LONE_ATOMS, LIST_OF_COUPLED_ATOMS, GROUP_LISTS };
enum { NO_LIST = -1, LIST_ALIGNMENT = 128 };

/// The update group that a template atom leads.
typedef struct {
    float4 lengths, length_changes;  // lengths.w: the weight of each hydrogen in a water's site
    int list;                        // NO_LIST if the atom leads none
    int offset[3];  // of the other members, or last of a water's site; zero for none
} GroupTemplate;

enum { NO_PARTNER = -1 };

/// An atom in a block of coupled constraints.
typedef struct {
    int atom;     // or NO_ATOM
    int is_core;  // otherwise another block owns it, and it is here only for its pull on the core
} BlockMember;

typedef struct {
    int partner;  // its place in the block, or NO_PARTNER
    float distance;
} BlockLink;

enum { MOST_GROUPS = 256, NO_BATH = -1 };

/// A float cannot tell late steps apart, so annealing counts time in whole ticks.
enum { TICKS_PER_STEP = 256 };

typedef struct {
    long tick;
    float thermal_energy;
    int unused;
} AnnealingPoint;

typedef struct {
    long period;  // in ticks; zero unless the annealing repeats
    int first_point;
    int points;            // zero without annealing
    float thermal_energy;  // without annealing
    float coupling_time;
    float degrees_of_freedom;
    float langevin_loss;
} BathParameters;

/// Methods are numbered as in the formulas, and matrices are triangles.
typedef struct {
    ulong seed;
    long tick_of_step_zero;
    int baths, com_groups;  // the numbers of thermostat groups and motion groups
    int moving_com_group;   // the motion group that is left alone, or -1
    int removes_rotation;
    int thermostat, chain_length;
    int barostat, box_coupling;
    int ensemble_bath;              // whose temperature the barostat takes, or NO_BATH
    float ensemble_thermal_energy;  // with NO_BATH
    float thermostat_interval, barostat_interval, barostat_time;  // ps
    float virial_times_volume;                                    // of the analytic corrections
    float pressure[6], compressibility[6];
    BathParameters bath[MOST_GROUPS];
} CouplingParameters;

/// A step's move of the box counts in units of 2 to the minus this, in nm.
enum { BOX_MOVE_BITS = 60 };

/// Matrices are triangles.
typedef struct {
    float4 acceleration[MOST_GROUPS];
    long box_moves[6];
    float box_rates[6];
    float cosine_acceleration;
    int unused;
} DrivingParameters;

/// The streaming that is no heat, as fitted to the present velocities.
typedef struct {
    float4 mean;             // beside the flow of a deforming box
    float cosine_amplitude;  // along x
    float last_box[6];       // before its latest move
    int unused;
} Streaming;

enum { SUM_MASS = 0, SUM_MOMENTUM = 1, SUM_COSINE_MOMENTUM = 4, STREAMING_SUMS };

/// The bath energy is in fixed point, since a float would drop small additions to it.
enum { BATH_UNITS_PER_KILOJOULE = 1 << 24 };

typedef struct {
    long bath_energy;
    float box_velocity[6];
    long thermostat_step;  // the last in which it acted
} CouplingMemory;

/// What one coupling step does to every atom.
typedef struct {
    float4 drift[MOST_GROUPS], spin[MOST_GROUPS];
    float speed_gain[MOST_GROUPS];
    float old_box[6], strain[6], velocity_strain[6];
} Adjustments;

enum {
    WORKLOAD_SAMPLE = 1,
    WORKLOAD_THERMOSTAT = 2,
    WORKLOAD_BAROSTAT = 4,
    WORKLOAD_STRAIN = 8,
    WORKLOAD_MOTION_REMOVAL = 16,
};

/// The sums over velocities: the kinetic tensor, then those of each bath, then of each
/// centre-of-mass group.
enum { SUM_KINETIC = 0, SUM_BATHS = 6 };
enum { BATH_SAMPLED, BATH_PRESENT, SUMS_PER_BATH };
enum {
    COM_MASS = 0,
    COM_MOMENTUM = 1,
    COM_FIRST_MOMENT = 4,
    COM_ANGULAR_MOMENTUM = 7,
    COM_SECOND_MOMENT = 10,
    SUMS_PER_COM_GROUP = 16,
};

enum { SAMPLE_CAPACITY = 512 };

/// A sample also has a row of totals: the sums over velocities, then those of the potential.
/// And it has a row of the thermostat: each bath's speed gain, then a copy of the chains.
typedef struct {
    long step;
    long bath_energy;
    float box[6], box_velocity[6];
    int has_speed_gains;
    float cosine_amplitude;
} SampleHeader;

enum { SUM_FORCE_SQUARED, SUM_ALONG_DISPLACEMENT, SUM_ALONG_EARLIER_FORCE, FORCE_NORM_SUMS };

/// The bits of floats that are not negative order as integers do, with NaN above all others.
typedef struct {
    int force_bits, displacement_bits;
    int atom;
} Extremes;
