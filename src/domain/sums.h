#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/buffer.h"
#include "model/simulation.h"
#include "mpi/communicator.h"

namespace tessera::domain {

/// Sums that kernels add to and take from (kernels/sums.h). Pass it as a `GLOBAL long*`.
class Sums {
public:
    Sums(gpu::Device& device, int count);

    int count() const { return count_; }
    const std::shared_ptr<gpu::Memory>& memory() const { return words_.memory(); }

    /// Leaves the total over all ranks on each of them. It adds nothing for one rank.
    void add_across_ranks(gpu::Plan& plan, const mpi::Communicator& ranks) const;
    void add_clear(gpu::Plan& plan) const;

    /// Waits, returns the totals over all ranks, and clears the sums.
    std::vector<double> take(const mpi::Communicator& ranks) const;

private:
    int count_;
    gpu::Buffer<std::int64_t> words_;
    gpu::PinnedBuffer<std::int64_t> staging_;
};

int potential_sum_count(int energy_groups);

/// Reads the values of the potential's sums. The analytic corrections are not among them.
Potential potential_from_sums(std::span<const double> values);

}  // namespace tessera::domain
