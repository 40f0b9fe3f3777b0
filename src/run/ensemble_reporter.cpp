#include "run/ensemble_reporter.h"

#include <algorithm>
#include <cstdio>

#include "output/process.h"
#include "support/format.h"

namespace tessera::run {
namespace {

/// Negative if a run has no last step. A run that has failed has nothing left to do.
double share_done(const std::vector<Standing>& standings) {
    double done = 0, all = 0;
    for (const Standing& standing : standings) {
        if (standing.outcome == Outcome::failed) continue;
        if (standing.outcome != Outcome::finished && standing.steps_in_all < 0) return -1;
        done += static_cast<double>(standing.steps_done);
        all += static_cast<double>(standing.outcome == Outcome::finished ? standing.steps_done
                                                                         : standing.steps_in_all);
    }
    return all > 0 ? done / all : 1;
}

const char* word_for(Outcome outcome) {
    return outcome == Outcome::finished  ? "finished"
           : outcome == Outcome::stopped ? "stopped"
                                         : "failed";
}

}  // namespace

EnsembleReporter::EnsembleReporter(const Replicas& replicas, const RunOptions& options)
    : replicas_(replicas),
      options_(options),
      speaks_(replicas.count() > 1 && replicas.world().is_root()) {}

double EnsembleReporter::summed_speed(const std::vector<Standing>& standings) {
    double seconds = 0, weighted = 0;
    for (const Standing& standing : standings) {
        seconds = std::max(seconds, standing.timed_seconds);
        weighted += standing.ns_per_day * standing.timed_seconds;
    }
    return seconds > 0 ? weighted / seconds : 0;
}

void EnsembleReporter::start_clock(const std::vector<Standing>& standings) {
    clock_start_ = output::working_seconds();
    share_at_start_ = share_done(standings);
    if (speaks_) progress_.emplace();
}

void EnsembleReporter::reached(const std::vector<Standing>& standings) {
    if (progress_ && progress_->is_due()) show_progress(standings);
}

void EnsembleReporter::show_progress(const std::vector<Standing>& standings) {
    const auto running = std::ranges::count(standings, Outcome::paused, &Standing::outcome);
    std::string text = running > 0 && running < replicas_.count() ? format("{} of ", running) : "";
    text += format("{} replicas  step {}  {:.1f} ns/day in sum", replicas_.count(),
                   std::ranges::max(standings, {}, &Standing::step).step, summed_speed(standings));
    const double share = share_done(standings);
    if (running > 0 && share > share_at_start_) {
        const double seconds = output::working_seconds() - clock_start_;
        text += format("  {} left",
                       output::duration_text(seconds * (1 - share) / (share - share_at_start_)));
    }
    progress_->show(share, text);
}

void EnsembleReporter::conclude(const std::vector<Standing>& standings,
                                const std::string& remarks) {
    if (!speaks_) return;
    const double speed = summed_speed(standings);
    if (speed > 0) show_progress(standings);
    progress_.reset();

    std::string text;
    for (int replica = 0; replica < replicas_.count(); ++replica) {
        const Standing& standing = standings[replica];
        text += format("{}: {}", replicas_.name(replica), word_for(standing.outcome));
        if (standing.outcome != Outcome::failed) text += format(" at step {}", standing.step);
        if (standing.ns_per_day > 0) text += format(", {:.3f} ns/day", standing.ns_per_day);
        text += '\n';
    }
    text += remarks;
    if (std::ranges::count(standings, Outcome::stopped, &Standing::outcome) > 0)
        text += format("{} goes on from there.\n", options_.files.mdrun ? "-cpi" : "--resume");
    if (speed > 0) text += format("Performance: {:.3f} ns/day in sum\n", speed);
    std::fputs(text.c_str(), options_.files.mdrun ? stderr : stdout);
}

}  // namespace tessera::run
