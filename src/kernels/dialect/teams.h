#pragma once

// Teams, in one of three forms: sub-groups, work-groups that exchange through local memory, or
// single work-items.

#if TEAM_SIZE > 32
typedef ulong TeamMask;
#else
typedef uint TeamMask;
#endif

INLINE int team_lane() {
    return local_id() & (TEAM_SIZE - 1);
}

INLINE int team_in_group() {
    return (int)((uint)local_id() / TEAM_SIZE);
}

// A macro, since a joint program has a global_id() of its own.
#define team_id() ((int)((uint)global_id() / TEAM_SIZE))

INLINE int count_votes(TeamMask votes) {
    return (int)popcount(votes);
}

INLINE int count_votes_before(TeamMask votes) {
    return count_votes(votes & (((TeamMask)1 << team_lane()) - 1));
}

#if DEVICE_SUBGROUP_SIZE > 0
#include "kernels/dialect/teams_of_subgroups.h"
#elif TEAM_SIZE > 1
#include "kernels/dialect/teams_in_memory.h"
#else
#include "kernels/dialect/teams_of_one.h"
#endif

INLINE float team_shuffle(Team team, float x, int lane) {
    return as_float(team_shuffle_int(team, as_int(x), lane));
}

INLINE float team_shuffle_xor(Team team, float x, int mask) {
    return as_float(team_shuffle_xor_int(team, as_int(x), mask));
}
