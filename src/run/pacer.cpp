#include "run/pacer.h"

#include <algorithm>
#include <array>
#include <csignal>

#include "output/process.h"

namespace tessera::run {
namespace {

// mpirun allows one second between SIGTERM and SIGKILL.
constexpr double seconds_per_batch = 0.2;
constexpr double fastest_growth = 8;
constexpr double first_summary_seconds = 2;
constexpr double seconds_between_summaries = 30;

// As in GROMACS, the last hundredth of --max-hours is left for stopping.
constexpr double usable_seconds_per_hour = 0.99 * 3600;

const char* name_of_signal(std::int64_t number) {
    return number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGUSR1";
}

}  // namespace

Pacer::Pacer(const RunOptions& options, const mpi::Communicator& ranks)
    : options_(options),
      ranks_(ranks),
      last_look_(output::process_seconds()),
      next_checkpoint_(last_look_ + options.checkpoint_seconds),
      next_summary_(last_look_ + first_summary_seconds) {
    options.stop_signal();
}

void Pacer::look(std::int64_t steps_taken) {
    const double now = output::process_seconds();
    const double fitting =
        static_cast<double>(steps_taken) * seconds_per_batch / (now - last_look_);
    const double batch = std::clamp(fitting, 1.0, fastest_growth * static_cast<double>(batch_));
    last_look_ = now;

    std::array<std::int64_t, 5> votes = {
        options_.stop_signal(),
        options_.max_hours && now >= *options_.max_hours * usable_seconds_per_hour,
        now >= next_checkpoint_, now >= next_summary_,
        ranks_.is_root() ? static_cast<std::int64_t>(batch) : 0};
    ranks_.maximum(votes);
    const auto [signal, out_of_time, checkpoint, summary, steps] = votes;

    if (out_of_time) stop_reason_ = options_.files.mdrun ? "-maxh" : "--max-hours";
    if (options_.bias && options_.bias->wants_to_stop()) stop_reason_ = "PLUMED";
    if (signal != 0) stop_reason_ = name_of_signal(signal);
    checkpoint_is_due_ = checkpoint != 0;
    summary_is_due_ = summary != 0;
    if (summary_is_due_) next_summary_ = now + seconds_between_summaries;
    steps_taken_ += steps_taken;
    const std::int64_t untimed = options_.untimed_steps.value_or(0) - steps_taken_;
    batch_ = untimed > 0 ? std::min(steps, untimed) : steps;
}

void Pacer::checkpoint_written() {
    checkpoint_is_due_ = false;
    next_checkpoint_ = output::process_seconds() + options_.checkpoint_seconds;
}

}  // namespace tessera::run
