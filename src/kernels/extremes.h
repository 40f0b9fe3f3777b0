// Minimum and maximum over all work-items of any number of launches, beside the sums of sums.h.
// See extreme_layout.h.
#pragma once

#include "kernels/extreme_layout.h"

INLINE int key_of(float value) {
    const int bits = as_int(value);
    return isnan(value) ? (int)KEY_OF_NAN : bits < 0 ? bits ^ MAGNITUDE_BITS : bits;
}

INLINE void team_raise_word(Team team, GLOBAL int* extremes, int index, int word, float value) {
    int key = key_of(value);
    UNROLL
    for (int mask = TEAM_SIZE / 2; mask > 0; mask /= 2) {
        key = max(key, team_shuffle_xor_int(team, key, mask));
    }
    const int copy = index * EXTREME_WORDS + (group_id() % EXTREME_COPIES) * EXTREME_STRIDE;
    if (team_lane() == 0) atomic_max_int(&extremes[copy + word], key);
}

/// Takes in every member's value. A member that has none passes INFINITY.
INLINE void team_add_to_minimum(Team team, GLOBAL int* extremes, int index, float value) {
    team_raise_word(team, extremes, index, EXTREME_NEGATED_LOW, -value);
}

/// The same, where none is -INFINITY.
INLINE void team_add_to_maximum(Team team, GLOBAL int* extremes, int index, float value) {
    team_raise_word(team, extremes, index, EXTREME_HIGH, value);
}
