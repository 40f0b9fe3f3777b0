#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "model/simulation.h"
#include "mpi/communicator.h"
#include "output/recorder.h"

namespace tessera::run {

struct RunOptions {
    output::RecorderOptions files;
    bool resume = false;
    std::filesystem::path earlier_state;  // a checkpoint or a TRR file that a new stage starts from
    double checkpoint_seconds = 900;
    std::optional<double> max_hours;
    bool deterministic = false;
};

enum class Outcome { finished, stopped, failed };

using MakeSimulation = std::function<std::unique_ptr<Simulation>(State)>;

/// A run from its start, or its checkpoint, to its files. Every rank makes every call.
class Run {
public:
    /// Takes the prefix, and reads the checkpoint or the earlier state if there is one.
    Run(RunOptions options, const mpi::Communicator& ranks);

    /// What replaces the box of the deck's coordinates, if the state comes from elsewhere.
    std::optional<Box> first_box() const;

    /// `state` is the deck's. No file changes until the simulation has been made.
    Outcome simulate(const System& system, const Settings& settings, State state,
                     const MakeSimulation& make_simulation);

private:
    void find_checkpoint();
    bool is_complete(const System& system, const Settings& settings) const;
    State starting_state(const System& system, const Settings& settings, State deck_state);
    std::uint64_t draw_seed(const char* option);
    std::unique_ptr<output::Recorder> open_files(const System& system, const Settings& settings,
                                                 const Box& box) const;
    void note(const std::string& text);

    RunOptions options_;
    mpi::Communicator ranks_;
    std::optional<output::PrefixLock> lock_;
    std::optional<output::Checkpoint> resumed_;
    std::optional<output::Checkpoint> earlier_;
    bool newest_checkpoint_is_damaged_ = false;
};

}  // namespace tessera::run
