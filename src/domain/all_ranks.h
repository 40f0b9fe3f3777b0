#pragma once

#include <memory>

#include "domain/domain.h"

// What the devices of all ranks work out together, within a plan. On one rank it adds nothing.
namespace tessera::domain {

/// Sums an array of 64-bit integers over the ranks, and leaves the total on each.
class RankTotal {
public:
    /// Every rank must construct it. The array holds `count` words.
    RankTotal(const Domain& domain, std::shared_ptr<gpu::Memory> words, int count);

    /// For sums that will not become more.
    RankTotal(const Domain& domain, const Sums& sums);

    // Totals that start together share a round of messages.
    void add_start(gpu::Plan& plan) const;
    void add_finish(gpu::Plan& plan) const;

    void add(gpu::Plan& plan) const {
        add_start(plan);
        add_finish(plan);
    }

private:
    RankTotal(const Domain& domain, std::shared_ptr<gpu::Memory> words, int count, bool has_copies);

    const Domain& domain_;
    std::shared_ptr<gpu::Memory> words_;
    int count_;  // of the words in a message
    bool has_copies_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<std::int64_t> own_, of_ranks_;
    std::unique_ptr<mpi::Channel> channel_;
    gpu::PinnedBuffer<std::int64_t> staging_;  // in the channel's place, for a long array
};

/// Halts all ranks in the same step, before it has changed anything, if one of them has halted,
/// outrun its lists, or lost an atom from its patch of the mesh.
class CommonHalt {
public:
    /// Every rank must construct it.
    explicit CommonHalt(const Domain& domain);

    void add_start(gpu::Plan& plan) const;
    void add_finish(gpu::Plan& plan, int step_offset) const;

private:
    const Domain& domain_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<Status> of_ranks_;
    std::unique_ptr<mpi::Channel> channel_;
};

}  // namespace tessera::domain
