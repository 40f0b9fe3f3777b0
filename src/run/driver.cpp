#include "run/driver.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "run/common_start.h"
#include "run/ensemble_reporter.h"
#include "run/pacer.h"

namespace tessera::run {
namespace {

constexpr std::int64_t no_step = std::numeric_limits<std::int64_t>::max();

/// Intervals that decks fix may have no common multiple nearby.
constexpr std::int64_t longest_lifetime = 200;

bool is_running(const Standing& standing) {
    return standing.outcome == Outcome::paused;
}

class Driver {
public:
    Driver(Runs& runs, const RunOptions& pacing, Exchange* exchange)
        : runs_(runs), pacing_(pacing), exchange_(exchange), reporter_(runs.replicas(), pacing) {}

    Outcome drive() {
        if (exchange_) exchange_->begin(runs_);
        runs_.attempt([](int, Run& run) { run.begin(); });
        survey();
        pacer_.emplace(pacing_, runs_.replicas().world());
        reporter_.start_clock(standings_);
        while (step_ != no_step) {
            take_round();
            reporter_.reached(standings_);
            if (step_ != no_step) do_what_is_due();
        }
        reporter_.conclude(standings_, exchange_ ? exchange_->summary() : "");
        for (const Outcome outcome : {Outcome::failed, Outcome::stopped}) {
            if (std::ranges::count(standings_, outcome, &Standing::outcome) > 0) return outcome;
        }
        return Outcome::finished;
    }

private:
    void survey() {
        if (exchange_ && runs_.any_has_failed()) {
            runs_.attempt([](int, Run& run) {
                run.abandon("a replica that this one exchanges with has failed");
            });
        }
        standings_ = runs_.survey();
        step_ = no_step;
        for (const Standing& standing : standings_) {
            if (is_running(standing)) step_ = std::min(step_, standing.step);
        }
    }

    /// Replicas that are ahead, as after a resume, wait for the others.
    bool is_abreast(const Standing& standing) const {
        return is_running(standing) && standing.step == step_;
    }

    std::int64_t restart_interval() const {
        constexpr std::int64_t longest = std::numeric_limits<int>::max();
        std::int64_t common = 1;
        for (const Standing& standing : standings_) {
            if (is_abreast(standing))
                common =
                    std::min(longest, std::lcm<std::int64_t>(common, standing.restart_interval));
        }
        return common;
    }

    /// Rounds end at searches where they can, so that the same plans recur.
    std::int64_t end_of_round() const {
        const std::int64_t restart = restart_interval();
        const std::int64_t next_restart = step_ - step_ % restart + restart;
        std::int64_t end = step_ + pacer_->batch();
        if (pacing_.takes_whole_lifetimes && has_stepped_)
            end = std::max(end, std::min(next_restart, step_ + longest_lifetime));
        // A bias may want to stop at any step.
        const bool must_pause =
            pacing_.bias || pacer_->checkpoint_is_due() || !pacer_->stop_reason().empty();
        if (end > next_restart) end = must_pause ? next_restart : end - end % restart;
        if (!exchange_) return end;
        // An exchange is one step after a search, which is not worth a round of its own.
        const std::int64_t exchange = exchange_->next_after(step_);
        return exchange <= end + (must_pause ? 0 : 1) ? exchange : end;
    }

    void take_round() {
        if (exchange_ && exchange_->is_due(step_)) {
            exchange_->attempt(runs_, step_ - 1);
            survey();
            if (step_ == no_step) return;
        }
        const std::int64_t end = end_of_round(), steps = end - step_;
        runs_.attempt([&](int, Run& run) { run.advance_to(end); });
        survey();
        pacer_->look(steps);
        has_stepped_ = true;
    }

    void do_what_is_due() {
        if (pacer_->summary_is_due()) runs_.attempt([](int, Run& run) { run.write_summary(); });
        const std::string& reason = pacer_->stop_reason();
        const bool can_restart = !pacing_.deterministic || step_ % restart_interval() == 0;
        if (!can_restart || (reason.empty() && !pacer_->checkpoint_is_due())) return;

        std::vector<double> roll;
        for (const Standing& standing : standings_) roll.push_back(is_abreast(standing) ? 1 : 0);
        const bool calls_roll = roll.size() > 1 && !exchange_;  // an exchange keeps its own
        runs_.attempt([&](int, Run& run) {
            ForceStates& records = run.annex().records;
            if (calls_roll) records[roll_record] = roll;
            reason.empty() ? run.write_checkpoint() : run.stop(reason);
            if (calls_roll) records.erase(roll_record);
        });
        pacer_->checkpoint_written();
        survey();
    }

    Runs& runs_;
    const RunOptions& pacing_;
    Exchange* exchange_;
    EnsembleReporter reporter_;
    std::optional<Pacer> pacer_;  // once the clock runs
    bool has_stepped_ = false;
    std::vector<Standing> standings_;
    std::int64_t step_ = no_step;  // of the hindmost run that has not ended
};

}  // namespace

Outcome drive(Runs& runs, const RunOptions& pacing, Exchange* exchange) {
    return Driver(runs, pacing, exchange).drive();
}

}  // namespace tessera::run
