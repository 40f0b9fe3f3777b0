#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "domain/transfer.h"
#include "engine/stages.h"
#include "model/corrections.h"

namespace tessera::engine {

/// Keeps a rank's stages ready for the next step: it searches, looks at the device's status, and
/// grows lists and slots that run out. Every call waits for the device, and all ranks make it.
class StepContext {
public:
    StepContext(gpu::Device& device, RunSetup& setup, const State& start);

    /// Goes on from another state, with lists that suit it.
    void restart(const State& start);

    /// A quick restart() from a state without velocities, for one rank that takes no steps. The
    /// search may wait until forces are asked for.
    void move_atoms(const State& start);

    /// The stages are replaced when they grow; plans of an earlier revision are void.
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

    /// No step may be submitted from this one on before a call of synchronise().
    std::int64_t next_review() const { return next_review_; }

    /// The caller has submitted a search, or steps.
    void note_search();
    void note_steps(int steps) { step_ += steps; }

    /// Returns false if the lists have changed, because they overflowed or no longer suit the
    /// system. Then step() is where the device stopped. Throws if the run cannot go on.
    bool synchronise();

    void search();

    bool wants_visit(std::int64_t step) const;

    /// Shows the present step to the forces that want it and have not seen it, and to a bias that
    /// needs its potential. Returns false, and shows nothing, if earlier steps have to be taken
    /// again.
    bool visit();

    /// After atoms have moved outside a step. Rebuilds the virtual sites.
    void note_new_positions();

    /// Leaves the forces of the present step, and the sums that were asked for, on the device.
    void compute_forces(StepWorkload workload);

    /// Takes the sums that compute_forces() left, and adds the analytic terms.
    Potential take_potential() const;
    void set_parameter(std::string_view name, double value);

    std::vector<std::string> energy_terms() const;
    std::vector<Sample> take_samples();
    std::vector<PullRow> take_pull_rows();

    /// Empties the device's rings if `count` more samples, or the rows of `steps` more steps, would
    /// not fit. Returns false if earlier steps have to be taken again.
    bool expect_samples(int count, int steps);

    /// Works out what was in the rings. That is best done while the device has steps to take.
    void interpret_samples();

    State state() const;
    State state_without_atoms() const;

private:
    void build(const Capacities& capacities, const State& start, std::span<const AtomRecord> atoms);
    void grow(const Repartitioner::Shortage& shortage);
    void review_lists(bool was_outrun);
    void clear_status() const;
    void sort();
    bool rebuilds_sites() const;
    void forget_visit();
    bool prepare_bias();
    void submit_forces(const StepWorkload& workload);
    bool search_and_compute_energies();
    void load(const State& start);
    void empty_rings();
    void fetch_samples();
    [[noreturn]] void fail_beyond_cutoff(const Status& status) const;
    [[noreturn]] void fail(const Status& status) const;

    gpu::Device& device_;
    RunSetup& setup_;
    Corrections corrections_;
    domain::Decomposition decomposition_;
    std::uint64_t seed_ = 0;
    Capacities capacities_;
    std::unique_ptr<Stages> stages_;
    int revision_ = 0;

    std::int64_t step_ = 0;
    std::int64_t searched_step_ = 0;
    bool atoms_moved_ = true;
    std::int64_t last_checked_search_ = 0;
    std::optional<std::int64_t> visited_step_;
    std::int64_t next_review_ = 0;
    bool keeps_sites_ = false;

    std::optional<domain::AtomLoader> loader_;

    // For move_atoms(), whose frames follow each other as fast as the device takes them.
    std::unique_ptr<gpu::Executable> search_and_energies_;
    int revision_of_search_and_energies_ = 0;

    std::vector<Sample> samples_;
    dynamics::FetchedSamples fetched_;
    int samples_on_device_ = 0;
    std::vector<PullRow> pull_rows_;
    std::int64_t first_unread_step_ = 0;  // of the rows on the device
};

}  // namespace tessera::engine
