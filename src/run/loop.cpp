#include "run/loop.h"

#include <algorithm>

#include "support/format.h"

namespace tessera::run {

Loop::Loop(const RunContext& run, Simulation& simulation, LoopStart start)
    : run_(run),
      simulation_(simulation),
      start_(std::move(start)),
      step_(start_.step),
      last_step_(last_step_of(run.settings)),
      reporter_(run, start_) {}

Outcome Loop::advance_to(std::int64_t step) try {
    if (!pacer_) begin();
    const std::int64_t end = std::min(step, last_step_);
    while (step_ < end) {
        keep_anchor();
        record_frame();
        pacer_->look(take_batch(end));
        reporter_.reached(step_);
        if (pacer_->summary_is_due()) reporter_.write_summary(simulation_);
        if (step_ == last_step_ || !can_restart_here()) continue;
        if (!pacer_->stop_reason().empty()) return stop(pacer_->stop_reason());
        if (pacer_->checkpoint_is_due()) {
            write_checkpoint(state());
            pacer_->checkpoint_written();
        }
    }
    return step_ == last_step_ ? finish() : Outcome::paused;
} catch (BlowUp& blow_up) {
    if (blow_up.cause == BlowUp::Cause::beyond_cutoff) {
        std::vector<Sample> samples = simulation_.take_samples();
        if (run_.recorder) run_.recorder->add_samples(std::move(samples));
        record_pull_rows();
        write_checkpoint(blow_up.last_good);
    }
    return reporter_.fail(blow_up);
} catch (const std::runtime_error& error) {
    reporter_.log_error(error.what());
    throw;
}

void Loop::begin() {
    run_.options.stop_signal();  // from here on a signal leaves a checkpoint
    reporter_.begin(simulation_.describe());
    if (start_.constrains) simulation_.constrain_start();
    keep_anchor();
    // From a checkpoint's anchor to its step, through steps that are on record already.
    if (step_ < start_.recorded_from) {
        simulation_.advance(start_.recorded_from - step_);
        simulation_.take_samples();
        simulation_.take_pull_rows();
        count(start_.recorded_from - step_);
    }
    reporter_.start_clock();
    pacer_.emplace(run_.options, run_.ranks);
}

// A new simulation has put its atoms into the box, which rounds them. The run that it resumes had
// not yet done so when it took its frame.
State Loop::state() {
    return start_.resumed ? *start_.resumed : simulation_.state();
}

void Loop::set_state(State state) {
    if (state.step != step_)
        throw std::logic_error(
            format("a run at step {} got a state of step {}", step_, state.step));
    simulation_.set_state(std::move(state));
    start_.resumed.reset();
    anchor_.reset();
}

void Loop::set_parameter(std::string_view name, double value) {
    simulation_.set_parameter(name, value);
    if (start_.resumed) start_.resumed->parameters[std::string(name)] = value;
    if (anchor_) set_state(state());  // a replay from the anchor would miss the change
}

void Loop::count(std::int64_t steps) {
    step_ += steps;
    start_.resumed.reset();
}

/// A deterministic run that ends between restart steps keeps the state of the last of them.
std::int64_t Loop::anchor_step() const {
    const std::int64_t past = last_step_ % simulation_.common_restart_interval();
    return run_.options.deterministic ? last_step_ - past : last_step_;
}

void Loop::keep_anchor() {
    if (!anchor_ && step_ >= anchor_step() && step_ < last_step_) anchor_ = state();
}

bool Loop::can_restart_here() const {
    return !run_.options.deterministic || falls_on(step_, simulation_.restart_interval());
}

std::int64_t Loop::end_of_batch(std::int64_t limit) const {
    const int restart = simulation_.restart_interval();
    const std::int64_t next_restart = output::next_multiple(step_, restart);
    std::int64_t end = step_ + pacer_->batch();
    if (end > next_restart) {
        const bool must_pause = pacer_->checkpoint_is_due() || !pacer_->stop_reason().empty();
        end = must_pause ? next_restart : end - end % restart;
    }
    if (anchor_step() > step_) end = std::min(end, anchor_step());
    return std::min({end, output::next_frame_after(run_.settings.output, step_), limit});
}

/// Returns the number of steps taken.
std::int64_t Loop::take_batch(std::int64_t limit) {
    const std::int64_t steps = end_of_batch(limit) - step_;
    simulation_.advance(steps);
    count(steps);
    std::vector<Sample> samples = simulation_.take_samples();
    const Reporter::OutputTimer timer(reporter_);
    if (run_.recorder) run_.recorder->add_samples(std::move(samples));
    record_pull_rows();
    return steps;
}

void Loop::record_pull_rows() {
    std::vector<PullRow> rows = simulation_.take_pull_rows();
    if (run_.recorder) run_.recorder->add_pull_rows(std::move(rows));
}

void Loop::record_frame() {
    if (!output::has_frame(run_.settings.output, step_)) return;
    const Reporter::OutputTimer timer(reporter_);
    State frame = state();
    std::vector<Vec3> forces;
    if (falls_on(step_, run_.settings.output.force_interval)) forces = simulation_.forces();
    if (run_.recorder) run_.recorder->add_frame(std::move(frame), std::move(forces));
}

void Loop::write_checkpoint(State state, std::optional<State> anchor) {
    if (run_.recorder) run_.recorder->write_checkpoint(std::move(state), std::move(anchor));
}

Outcome Loop::stop(const std::string& reason) {
    // The log is closed first, so that a resume does not trim this process's timings away.
    reporter_.stop_clock(simulation_);
    reporter_.close_stopped(reason);
    write_checkpoint(state());
    reporter_.announce();
    return Outcome::stopped;
}

/// The last step is measured, but it is not part of the checkpoint: an extension repeats it.
Outcome Loop::finish() {
    reporter_.stop_clock(simulation_);
    State final_state = state();
    write_checkpoint(final_state, std::move(anchor_));
    record_frame();
    simulation_.advance_measured();
    for (Sample& sample : simulation_.take_samples()) {
        if (run_.recorder) run_.recorder->add_last_sample(std::move(sample));
    }
    record_pull_rows();
    reporter_.close_finished(format("Finished {} steps.", run_.settings.steps), final_state);
    reporter_.announce();
    return Outcome::finished;
}

}  // namespace tessera::run
