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
    /// `state` is the deck's. No file changes until the simulation has been made. The system and
    /// the settings must outlive the run.
    Run(Origin origin, const System& system, const Settings& settings, State state,
        const MakeSimulation& make_simulation);
    Run(const Run&) = delete;

    /// Records the steps before `step` and pauses there, unless the run ends first. Once it has
    /// ended, every call returns how. A minimisation cannot pause.
    Outcome advance_to(std::int64_t step);
    Outcome advance_to_end() { return advance_to(last_step_of(context_.settings)); }

    // For a paused run. As in Simulation, a state's atoms are on the first rank alone.
    State state() { return paused_loop().state(); }
    void set_state(State state) { paused_loop().set_state(std::move(state)); }
    void set_parameter(std::string_view name, double value) {
        paused_loop().set_parameter(name, value);
    }

private:
    Loop& paused_loop();

    Origin origin_;
    RunContext context_;
    LoopStart start_;
    std::unique_ptr<Simulation> simulation_;
    std::unique_ptr<output::Recorder> recorder_;
    std::optional<Loop> loop_;  // once dynamics has begun
    Outcome outcome_ = Outcome::paused;
};

}  // namespace tessera::run
