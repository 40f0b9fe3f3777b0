#pragma once

#include <memory>
#include <optional>

#include "output/cpt_reader.h"
#include "run/context.h"

namespace tessera::run {

/// Where a run starts from: its deck, its own checkpoint or an earlier run. It holds the lock on
/// the output prefix. Every rank makes every call.
class Origin {
public:
    /// Takes the prefix, and reads the checkpoint or the earlier state if there is one.
    Origin(RunOptions options, const mpi::Communicator& ranks);

    const RunOptions& options() const { return options_; }
    const mpi::Communicator& ranks() const { return ranks_; }
    const output::Checkpoint* resumed() const { return resumed_ ? &*resumed_ : nullptr; }

    /// What the ensemble had put into that checkpoint under a name; empty if nothing.
    std::vector<double> record(const std::string& name) const;

    /// Resumes from the checkpoint before, if that is of `step`. Without a step it starts anew, if
    /// there is no checkpoint before.
    void go_back_to(std::optional<std::int64_t> step);

    /// Goes on with some of its ranks, the root among them, and notes why.
    void keep_to(const mpi::Communicator& ranks, const std::string& why);

    /// What replaces the box of the deck's coordinates, if the state comes from elsewhere.
    std::optional<Box> first_box() const;

    /// A resumed run keeps the coupling intervals that were chosen for it.
    void keep_open_intervals(Settings& settings);

    /// The step that this process starts from.
    std::int64_t first_step(const Settings& settings) const {
        return resumed_ ? resumed_->state.step : settings.first_step;
    }

    /// Leaves the first half of this process's steps, or of its wall time, out of the timings.
    void time_second_half(const Settings& settings);

    /// Prepares a checkpoint of GROMACS's, or one that goes on in new files, for this deck. Throws
    /// InputError if it does not fit, or if GROMACS's files cannot be appended to.
    void take_over(const System& system, const Settings& settings);

    /// Whether the starting state needs catch_up_velocities().
    bool velocities_lag() const { return cpt_ && cpt_->velocities_lag; }

    /// Whether the checkpoint is of a finished run. Throws InputError if it is of another deck.
    bool is_complete(const System& system, const Settings& settings) const;

    /// Call it once, with the deck's state.
    State starting_state(const System& system, const Settings& settings, State state);

    /// Backs up or rewinds the outputs. The recorder is on the root alone.
    std::unique_ptr<output::Recorder> open_files(const System& system, const Settings& settings,
                                                 const std::vector<std::string>& energy_terms,
                                                 const Box& box, const State& input) const;

private:
    output::Prefix checkpoint_names() const;
    void find_checkpoint(const output::Prefix& names);
    void read_earlier_state();
    void read_checkpoint(const std::filesystem::path& path);
    void number_part();
    std::uint64_t draw_seed(const char* option);
    void note(const std::string& text);

    RunOptions options_;
    output::Prefix unnumbered_;  // its files' names without a part
    mpi::Communicator ranks_;
    std::unique_ptr<output::PrefixLock> lock_;
    std::optional<output::Checkpoint> resumed_;
    std::optional<output::Checkpoint> earlier_;
    std::optional<output::CptRun> cpt_;  // if that is what `resumed_` came from
    ForceStates records_;
    std::filesystem::path passed_over_;  // a checkpoint that is damaged, or ahead of its ensemble
};

}  // namespace tessera::run
