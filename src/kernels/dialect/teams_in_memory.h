#pragma once

// Each call costs two barriers: one after the members have written, one after they have read.

#define TEAM_GROUP(n) TEAM_SIZE

typedef LOCAL int* Team;
#define DECLARE_TEAM(team) SHARED int team[TEAM_SIZE]

INLINE void team_barrier() {
    group_barrier();
}

INLINE void team_publish(Team team, int n) {
    team[team_lane()] = n;
    group_barrier();
}

INLINE int team_shuffle_int(Team team, int n, int lane) {
    team_publish(team, n);
    const int other = team[lane & (TEAM_SIZE - 1)];
    group_barrier();
    return other;
}

INLINE int team_shuffle_xor_int(Team team, int n, int mask) {
    return team_shuffle_int(team, n, team_lane() ^ mask);
}

INLINE TeamMask team_ballot(Team team, bool condition) {
    team_publish(team, condition ? 1 : 0);
    TeamMask votes = 0;
    UNROLL
    for (int lane = 0; lane < TEAM_SIZE; ++lane) votes |= (TeamMask)team[lane] << lane;
    group_barrier();
    return votes;
}

INLINE float team_sum(Team team, float x) {
    team_publish(team, as_int(x));
    float sum = 0.0f;
    UNROLL
    for (int lane = 0; lane < TEAM_SIZE; ++lane) sum += as_float(team[lane]);
    group_barrier();
    return sum;
}

INLINE int team_sum_below(Team team, int n, int end) {
    team_publish(team, n);
    int sum = 0;
    UNROLL
    for (int lane = 0; lane < TEAM_SIZE; ++lane) sum += lane < end ? team[lane] : 0;
    group_barrier();
    return sum;
}

INLINE int team_sum_int(Team team, int n) {
    return team_sum_below(team, n, TEAM_SIZE);
}

INLINE int team_prefix_int(Team team, int n) {
    return team_sum_below(team, n, team_lane());
}
