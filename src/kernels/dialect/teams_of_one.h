#pragma once

// As many teams to a group as the narrowest sub-groups give, so that they need no more local
// memory.
#define TEAM_GROUP(n) (((n) + 7) / 8)

typedef int Team;
#define DECLARE_TEAM(team) const Team team = 0

INLINE void team_barrier() {}

INLINE int team_shuffle_int(Team team, int n, int lane) {
    return n;
}

INLINE int team_shuffle_xor_int(Team team, int n, int mask) {
    return n;
}

INLINE TeamMask team_ballot(Team team, bool condition) {
    return condition ? 1 : 0;
}

INLINE float team_sum(Team team, float x) {
    return x;
}

INLINE int team_sum_int(Team team, int n) {
    return n;
}

INLINE int team_prefix_int(Team team, int n) {
    return 0;
}
