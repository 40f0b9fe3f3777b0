#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/stages.h"
#include "model/corrections.h"

namespace tessera::engine {

/// Keeps a rank's stages usable: it searches, looks at the device's status, and makes room when
/// lists or slots run out. Every call waits for the device, and all ranks make it.
class StepContext {
public:
    StepContext(gpu::Device& device, const RunSetup& setup, const State& start);

    /// Both change when the stages grow; plans of an earlier revision are void.
    Stages& stages() const { return *stages_; }
    int revision() const { return revision_; }

    domain::Decomposition& decomposition() { return decomposition_; }

    /// The step whose forces come next, counting work that is only submitted.
    std::int64_t step() const { return step_; }
    bool needs_search() const {
        return atoms_moved_ ||
               (falls_on(step_, setup_.schedule.search_interval) && searched_step_ != step_);
    }
    bool needs_prune() const {
        return searched_step_ == step_ || falls_on(step_, setup_.schedule.prune_interval);
    }

    /// Tells of a search or of steps that the caller has submitted.
    void note_search();
    void note_steps(int steps) { step_ += steps; }

    /// Returns false if the device stopped for lack of room: that is mended, and step() is set back
    /// to where it stopped. Throws if the run cannot go on.
    bool synchronise();

    void search();

    /// After atoms have moved outside a step. Rebuilds the virtual sites.
    void note_new_positions();

    /// Leaves the forces of the present step, and the sums that were asked for, on the device.
    void compute_forces(domain::Outputs outputs);

    /// Takes the sums that compute_forces() left, and adds the analytic terms.
    Potential take_potential() const;

    std::vector<Sample> take_samples();

    /// Makes room for samples, if so many more would not fit on the device. Returns as
    /// synchronise().
    bool expect_samples(int count);

    State state() const;

private:
    void build(const Capacities& capacities, const State& start, std::span<const AtomRecord> atoms);
    void grow(const Repartitioner::Shortage& shortage);
    void sort();
    void fetch_samples();
    State state_without_atoms() const;
    [[noreturn]] void fail(const Status& status) const;

    gpu::Device& device_;
    const RunSetup& setup_;
    Corrections corrections_;
    domain::Decomposition decomposition_;
    std::uint64_t seed_;
    Capacities capacities_;
    std::unique_ptr<Stages> stages_;
    int revision_ = 0;

    std::int64_t step_;
    std::int64_t searched_step_;
    bool atoms_moved_ = true;
    std::int64_t last_checked_search_;

    std::vector<Sample> samples_;
    int samples_on_device_ = 0;
};

}  // namespace tessera::engine
