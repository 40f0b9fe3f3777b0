#include "bench/reduction.h"

#include <algorithm>

#include "bench/limits.h"
#include "support/arithmetic.h"

namespace tessera::bench {
namespace {

using gpu::Phase;

/// More quads mean fewer atomics. On an H200, the statistics reach 93% of a copy with 1024, 99%
/// with 2048 and 98% with 4096. Beyond that, a team's float sum of the patterns' inputs is not
/// exact.
constexpr int quads_per_team = 2048;

/// Four loads in flight are 1% slower on an H200.
constexpr int loads_in_flight = 8;

/// Fills one array with some of the input's fields, side by side.
void fill(gpu::Device& device, const gpu::Buffer<float>& values, std::size_t start,
          const Input& input, int first_field, std::size_t fields) {
    std::vector<float> period;
    for (const Element& element : input.period)
        period.insert(period.end(), &element[first_field], &element[first_field] + fields);
    values.write(period, start);

    const std::size_t periodic = (input.count - 1) * fields;
    gpu::Plan doubling;
    for (std::size_t filled = period.size(); filled < periodic; filled *= 2) {
        const std::size_t more = std::min(filled, periodic - filled);
        doubling.copy(Phase::output, values.range(start, more), values.range(start + filled, more));
    }
    device.run(doubling);
    values.write({&input.last[first_field], fields}, start + periodic);
}

}  // namespace

Reduction::Reduction(gpu::Device& device, const Pattern& pattern, int elements)
    : device_(device),
      pattern_(pattern),
      input_(pattern, elements),
      sums_(device, MOST_SUMS),
      extremes_(device, 1) {
    const int fields = size_of(pattern.fields);
    const std::size_t stride = round_up(elements, 128);  // arrays start on cache lines
    const gpu::Buffer<float> values(device, fields * stride);
    const int side_by_side = pattern.interleaved ? fields : 1;
    for (int field = 0; field < fields; field += side_by_side)
        fill(device, values, field * stride, input_, field, side_by_side);

    const auto program =
        device.compile("bench/reductions.cl", gpu::Constants()
                                                  .set("PATTERN", pattern.operation)
                                                  .set("FIELDS", fields)
                                                  .set("SUMS", pattern.sums)
                                                  .set("INTERLEAVED", pattern.interleaved)
                                                  .set("QUADS_PER_TEAM", quads_per_team)
                                                  .set("LOADS_IN_FLIGHT", loads_in_flight));
    const std::size_t teams = divide_up(elements, 4 * quads_per_team);
    plan_.launch(Phase::output, program->kernel("reduce"), teams * device.capabilities().team_size,
                 {{"values", values},
                  {"stride", static_cast<int>(stride / 4)},
                  {"count", elements},
                  {"sums", sums_},
                  {"extremes", extremes_}});
}

Answers Reduction::compute() const {
    device_.run(plan_);
    const domain::Bounds bounds = extremes_.take({}).front();
    return answers_from(pattern_, input_, {sums_.take({}), bounds.minimum, bounds.maximum});
}

Answers Reduction::exact() const {
    return answers_from(pattern_, input_, exact_totals(pattern_, input_));
}

double Reduction::bytes_per_second() const {
    const double seconds = seconds_per_run(device_, plan_);
    gpu::Plan clear;
    sums_.add_clear(clear);
    device_.run(clear);
    return static_cast<double>(input_.count * pattern_.fields.size() * sizeof(float)) / seconds;
}

}  // namespace tessera::bench
