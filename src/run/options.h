#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "model/bias.h"
#include "output/recorder.h"

namespace tessera::run {

struct RunOptions {
    output::RecorderOptions files;
    bool resume = false;
    std::filesystem::path earlier_state;  // a checkpoint or a TRR file that a new stage starts from
    double checkpoint_seconds = 900;
    std::optional<double> max_hours;
    bool deterministic = false;
    std::shared_ptr<Bias> bias;  // the simulation's, whose files the checkpoints cover

    /// What messages call a replica. It leaves the progress bar and the result to its ensemble. A
    /// run that is alone has none.
    std::string name;

    /// Rounds span a pair list's life at least. On a GPU each new length of a round costs every
    /// replica a new plan, which would keep short rounds slow and so short.
    bool takes_whole_lifetimes = false;

    // For mdrun.
    std::filesystem::path resume_from;  // a .cpt, in place of the prefix's checkpoint
    std::optional<bool> appends;        // false: to numbered parts; true: there must be a run
    std::optional<std::int64_t> untimed_steps;  // of this process, before the timings start anew
    std::optional<double> untimed_hours;

    /// The signal that wants the run stopped, or zero. It is first asked just before the first
    /// step,
    /// and then between batches of steps.
    std::function<int()> stop_signal = [] { return 0; };
};

enum class Outcome { paused, finished, stopped, failed };

}  // namespace tessera::run
