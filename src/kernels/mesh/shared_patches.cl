// Between a rank's patch, the messages of all ranks, and its own copy of the whole grid. A team
// takes one row.
//
// Each row of a message has a float, its unit, and its values as 16-bit multiples of that. The unit
// follows the row's largest value, so none can overflow.

#include "kernels/mesh/patch_layout.h"

#define ROW_FLOATS (2 * PITCH)
#define LARGEST_COUNT 32767.0f

INLINE int rows_of(Patch patch) {
    return patch.size[1] * patch.size[2];
}

/// In words, from the start of the message.
INLINE int start_of_row(Patch patch, int row) {
    return row * (1 + (patch.size[0] + 1) / 2);
}

INLINE int wrapped(int point, int period) {
    return point < 0 ? point + period : point >= period ? point - period : point;
}

INLINE float charge_of(float stored, float fixed_point_unit) {
    return FIXED_POINT_GRID ? (float)as_int(stored) * fixed_point_unit : stored;
}

/// Leaves the patch cleared for the next step.
KERNEL(TEAM_GROUP(128))
void pack_patch(GLOBAL float* RESTRICT charges, GLOBAL int* RESTRICT message,
                GLOBAL const SharedPatch* RESTRICT patches, int rank, float fixed_point_unit) {
    DECLARE_TEAM(team);
    const Patch patch = patches[rank].patch;
    const int points = team_id() < rows_of(patch) ? patch.size[0] : 0;
    GLOBAL float* row = charges + team_id() * patch.row;

    // Magnitudes are in the order of their bits, in which a NaN is the largest and is not lost.
    int largest = 0;
    for (int x = team_lane(); x < points; x += TEAM_SIZE)
        largest = max(largest, as_int(charge_of(row[x], fixed_point_unit)) & 0x7fffffff);
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2)
        largest = max(largest, team_shuffle_xor_int(team, largest, mask));
    const float range = as_float(max(largest, as_int(1e-20f)));

    GLOBAL int* words = message + start_of_row(patch, team_id());
    GLOBAL short* counts = (GLOBAL short*)(words + 1);
    const float per_charge = LARGEST_COUNT / range;
    for (int x = team_lane(); x < points; x += TEAM_SIZE) {
        counts[x] = (short)(int)rint(charge_of(row[x], fixed_point_unit) * per_charge);
        row[x] = 0.0f;
    }
    if (points > 0 && team_lane() == 0) words[0] = as_int(range * (1.0f / LARGEST_COUNT));
}

/// Point x of the row has count `shift` + x. The same work-item always takes it, so patches that
/// overlap need no atomics.
INLINE void add_run(GLOBAL float* RESTRICT row, GLOBAL const short* RESTRICT counts, float unit,
                    int shift, int begin, int end) {
    for (int x = begin + ((team_lane() - begin) & (TEAM_SIZE - 1)); x < end; x += TEAM_SIZE) {
        const float value = unit * (float)counts[shift + x];
        row[x] = FIXED_POINT_GRID ? as_float(as_int(row[x]) + (int)rint(value)) : row[x] + value;
    }
}

/// Every rank adds the same numbers in the same order, its own among them, and so has the same
/// grid.
KERNEL(TEAM_GROUP(128))
void sum_patches(GLOBAL float* RESTRICT grid, GLOBAL const int* RESTRICT messages,
                 GLOBAL const SharedPatch* RESTRICT patches, int ranks, float fixed_point_unit) {
    if (team_id() >= GRID_Y * GRID_Z) return;
    GLOBAL float* row = grid + team_id() * ROW_FLOATS;
    for (int x = team_lane(); x < ROW_FLOATS; x += TEAM_SIZE) row[x] = 0.0f;
    for (int rank = 0; rank < ranks; ++rank) {
        const Patch patch = patches[rank].patch;
        GLOBAL const int* message = messages + patches[rank].offset;
        const int y = wrapped(team_id() % GRID_Y - patch.origin[1], GRID_Y);
        const int z = wrapped(team_id() / GRID_Y - patch.origin[2], GRID_Z);
        if (y >= patch.size[1] || z >= patch.size[2]) continue;
        GLOBAL const int* words = message + start_of_row(patch, z * patch.size[1] + y);
        GLOBAL const short* counts = (GLOBAL const short*)(words + 1);
        const float unit = as_float(words[0]) / (FIXED_POINT_GRID ? fixed_point_unit : 1.0f);
        const int origin = patch.origin[0], end = origin + patch.size[0];
        add_run(row, counts, unit, -origin, origin, min(end, GRID_X));
        add_run(row, counts, unit, GRID_X - origin, 0, end - GRID_X);
    }
}

KERNEL(TEAM_GROUP(128))
void cut_patch(GLOBAL const float* RESTRICT grid, GLOBAL float* RESTRICT potential,
               GLOBAL const SharedPatch* RESTRICT patches, int rank) {
    const Patch patch = patches[rank].patch;
    if (team_id() >= rows_of(patch)) return;
    const int y = wrapped(patch.origin[1] + team_id() % patch.size[1], GRID_Y);
    const int z = wrapped(patch.origin[2] + team_id() / patch.size[1], GRID_Z);
    GLOBAL const float* row = grid + (z * GRID_Y + y) * ROW_FLOATS;
    for (int x = team_lane(); x < patch.size[0]; x += TEAM_SIZE)
        potential[team_id() * patch.row + x] = row[wrapped(patch.origin[0] + x, GRID_X)];
}
