#pragma once

#include <vector>

#include "gpu/buffer.h"
#include "mpi/communicator.h"

namespace tessera::domain {

/// Of no values they are infinity and minus infinity. A NaN among the values makes them NaN.
struct Bounds {
    float minimum, maximum;
};

/// Minima and maxima that kernels add to (kernels/extremes.h). Pass it as a `GLOBAL int*`.
class Extremes {
public:
    Extremes(gpu::Device& device, int count);

    const std::shared_ptr<gpu::Memory>& memory() const { return words_.memory(); }

    /// Waits, returns the bounds over all ranks, and starts afresh.
    std::vector<Bounds> take(const mpi::Communicator& ranks) const;

private:
    void reset() const;

    gpu::Buffer<int> words_;
};

}  // namespace tessera::domain
