#pragma once

#define TEAM_GROUP(n) (((n) + TEAM_SIZE - 1) / TEAM_SIZE * TEAM_SIZE)

typedef int Team;
#define DECLARE_TEAM(team) const Team team = 0

INLINE void team_barrier() {
    subgroup_barrier();
}

INLINE int team_shuffle_int(Team team, int n, int lane) {
    return subgroup_shuffle(n, lane);
}

INLINE int team_shuffle_xor_int(Team team, int n, int mask) {
    return subgroup_shuffle_xor(n, mask);
}

INLINE TeamMask team_ballot(Team team, bool condition) {
    return (TeamMask)subgroup_ballot(condition);
}

INLINE float team_sum(Team team, float x) {
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2) {
        x += as_float(subgroup_shuffle_xor(as_int(x), mask));
    }
    return x;
}

INLINE int team_sum_int(Team team, int n) {
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2) n += subgroup_shuffle_xor(n, mask);
    return n;
}

INLINE int team_prefix_int(Team team, int n) {
    int sum = n;
    UNROLL
    for (int distance = 1; distance < TEAM_SIZE; distance *= 2) {
        const int earlier = subgroup_shuffle(sum, (team_lane() - distance) & (TEAM_SIZE - 1));
        if (team_lane() >= distance) sum += earlier;
    }
    return sum - n;
}
