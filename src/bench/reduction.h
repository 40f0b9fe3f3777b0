#pragma once

#include "bench/patterns.h"
#include "domain/extremes.h"
#include "domain/sums.h"

namespace tessera::bench {

/// With more elements, the six fields' indices would overflow an int.
inline constexpr int most_elements = 1 << 28;

/// One pattern with its input on a device.
class Reduction {
public:
    Reduction(gpu::Device& device, const Pattern& pattern, int elements);

    Answers compute() const;
    Answers exact() const;

    /// The rate at which the kernel reads its input.
    double bytes_per_second() const;

private:
    gpu::Device& device_;
    const Pattern& pattern_;
    Input input_;
    domain::Sums sums_;
    domain::Extremes extremes_;
    gpu::Plan plan_;
};

}  // namespace tessera::bench
