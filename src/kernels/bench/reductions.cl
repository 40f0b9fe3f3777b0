// One PATTERN of reduction. A team takes a run of quads, which are four elements each.
#include "kernels/bench/patterns.h"
#include "kernels/extremes.h"
#include "kernels/sums.h"

/// Fields lie in arrays that are `stride` quads apart, or else side by side in one array.
typedef struct {
    GLOBAL const float4* RESTRICT values;
    int stride;
    int count;
} Input;

typedef struct {
    float sums[MOST_SUMS];
    float low, high;
    float pivot;  // moments are taken about the first value, so that they do not cancel
} Share;

INLINE void add_cell(Share* share, const float* cell) {
    const float volume = cell[0], density = cell[1], energy = cell[2], pressure = cell[3];
    const float mass = volume * density;
    share->sums[0] += volume;
    share->sums[1] += mass;
    share->sums[2] += mass * energy;
    share->sums[3] += 0.5f * mass * (cell[4] * cell[4] + cell[5] * cell[5]);
    share->sums[4] += volume * pressure;
}

INLINE void add_sample(Share* share, float value) {
    const float deviation = value - share->pivot;
    share->sums[0] += 1.0f;
    share->sums[1] += deviation;
    share->sums[2] += deviation * deviation;
    share->low = fmin(share->low, value);
    share->high = fmax(share->high, value);
}

INLINE void add_element(Share* share, const float* fields) {
    if (PATTERN == DOT) {
        share->sums[0] += fields[0] * fields[1];
    } else if (PATTERN == COMPLEX_MINIMUM) {
        share->low = fmin(share->low, fields[0] * fields[0] + fields[1] * fields[1]);
    } else if (PATTERN == FIELD_SUMMARY) {
        add_cell(share, fields);
    } else if (PATTERN == STATISTICS) {
        add_sample(share, fields[0]);
    } else {
        share->sums[0] += fields[0];
        share->sums[1] += fields[1];
    }
}

/// An interleaved quad is two elements from each half of the array, so that every load is dense.
INLINE void add_quad(Share* share, Input input, int quad) {
    const int stride = INTERLEAVED ? input.count / 4 : input.stride;
    float floats[4 * MOST_FIELDS];
    UNROLL
    for (int field = 0; field < FIELDS; ++field) {
        const float4 loaded = input.values[field * stride + quad];
        const int step = INTERLEAVED ? 1 : FIELDS;
        const int first = INTERLEAVED ? 4 * field : field;
        floats[first] = loaded.x;
        floats[first + step] = loaded.y;
        floats[first + 2 * step] = loaded.z;
        floats[first + 3 * step] = loaded.w;
    }
    UNROLL
    for (int k = 0; k < 4; ++k) add_element(share, &floats[k * FIELDS]);
}

/// The last elements, which fill no quad.
INLINE void add_tail(Share* share, Input input) {
    GLOBAL const float* floats = (GLOBAL const float*)input.values;
    NO_UNROLL
    for (int element = input.count / 4 * 4; element < input.count; ++element) {
        float fields[MOST_FIELDS];
        UNROLL
        for (int field = 0; field < FIELDS; ++field) {
            fields[field] =
                floats[INTERLEAVED ? 2 * element + field : 4 * field * input.stride + element];
        }
        add_element(share, fields);
    }
}

KERNEL(TEAM_GROUP(128))
void reduce(GLOBAL const float4* RESTRICT values, int stride, int count, GLOBAL long* sums,
            GLOBAL int* extremes) {
    DECLARE_TEAM(team);
    const Input input = {values, stride, count};
    Share share = {{0.0f, 0.0f, 0.0f, 0.0f, 0.0f}, INFINITY, -INFINITY, values[0].x};
    const int batch = (LOADS_IN_FLIGHT + FIELDS - 1) / FIELDS;
    const int end = min((team_id() + 1) * QUADS_PER_TEAM, count / 4);
    int quad = team_id() * QUADS_PER_TEAM + team_lane();
    NO_UNROLL
    for (; quad + (batch - 1) * TEAM_SIZE < end; quad += batch * TEAM_SIZE) {
        UNROLL
        for (int k = 0; k < batch; ++k) add_quad(&share, input, quad + k * TEAM_SIZE);
    }
    NO_UNROLL
    for (; quad < end; quad += TEAM_SIZE) add_quad(&share, input, quad);
    if (global_id() == 0) add_tail(&share, input);

    UNROLL
    for (int sum = 0; sum < SUMS; ++sum) team_add_to_sum(team, sums, sum, share.sums[sum]);
    if (PATTERN == COMPLEX_MINIMUM || PATTERN == STATISTICS)
        team_add_to_minimum(team, extremes, 0, share.low);
    if (PATTERN == STATISTICS) team_add_to_maximum(team, extremes, 0, share.high);
}
