#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "run/loop.h"
#include "run/origin.h"

namespace tessera::run {

using MakeSimulation = std::function<std::unique_ptr<Simulation>(State)>;

/// A simulation with its files, from its start or its checkpoint. It owns nothing of the process,
/// so many can live side by side. Every rank makes every call.
class Run {
public:
    /// `state` is the deck's. No file changes yet. The system and the settings must outlive the
    /// run.
    Run(Origin origin, const System& system, const Settings& settings, State state,
        const MakeSimulation& make_simulation);
    Run(const Run&) = delete;

    /// Backs up or rewinds the outputs, unless that has been done.
    void open_files();

    /// Gets dynamics ready for its first step. A minimisation cannot pause, so it runs to its end.
    void begin();

    /// Records the steps before `step` and pauses there, unless the run ends first. Once it has
    /// ended, every call returns how. Checkpoints and stops on the way are for drive() to order.
    Outcome advance_to(std::int64_t step);
    Outcome advance_to_end() { return advance_to(last_step_of(context_.settings)); }

    /// Does `work` unless the run has ended. A blow-up in it ends the run with its report; any
    /// other error ends it too, and is thrown.
    void attempt(const std::function<void()>& work);

    Standing standing() const;
    std::uint64_t seed() const { return start_.seed; }
    Annex& annex() { return annex_; }

    // For a paused run. As in Simulation, a state's atoms are on the first rank alone.
    State state() { return paused_loop().state(); }
    Box box() { return simulation_->box(); }
    Potential potential() { return paused_loop().potential(); }
    void set_state(State state) { paused_loop().set_state(std::move(state)); }
    void set_parameter(std::string_view name, double value) {
        paused_loop().set_parameter(name, value);
    }
    void write_checkpoint() { paused_loop().write_checkpoint(); }
    void write_summary() { paused_loop().write_summary(); }

    /// Ends the run with a checkpoint.
    void stop(const std::string& reason);

    /// Ends it as failed, and leaves its last checkpoint as it is.
    void abandon(const std::string& reason);

private:
    Loop& paused_loop();

    Origin origin_;
    Annex annex_;
    RunContext context_;
    LoopStart start_;
    Box first_box_;
    std::optional<State> input_;  // until the files are open
    std::unique_ptr<Simulation> simulation_;
    std::unique_ptr<output::Recorder> recorder_;
    std::optional<Loop> loop_;  // once dynamics has begun
    Standing standing_;         // its outcome always; the rest unless there is a loop
    bool is_attempting_ = false;
};

}  // namespace tessera::run
