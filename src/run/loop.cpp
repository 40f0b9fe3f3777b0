#include "run/loop.h"

#include <algorithm>
#include <utility>

#include "support/format.h"

namespace tessera::run {

Loop::Loop(const RunContext& run, Simulation& simulation, LoopStart start)
    : run_(run),
      simulation_(simulation),
      start_(std::move(start)),
      step_(start_.step),
      last_step_(last_step_of(run.settings)),
      reporter_(run, start_),
      checkpointed_step_(start_.recorded_from) {}

bool Loop::attempt(const std::function<void()>& work) try {
    work();
    return true;
} catch (BlowUp& blow_up) {
    if (blow_up.cause == BlowUp::Cause::beyond_cutoff) {
        std::vector<Sample> samples = simulation_.take_samples();
        if (run_.recorder) run_.recorder->add_samples(std::move(samples));
        record_pull_rows();
        write_checkpoint(blow_up.last_good);
    }
    reporter_.fail(blow_up);
    return false;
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
}

Outcome Loop::advance_to(std::int64_t step) {
    if (std::string entries = std::exchange(run_.annex->log_entries, {});
        run_.recorder && !entries.empty())
        run_.recorder->add_to_log(std::move(entries));
    const std::int64_t end = std::min(step, last_step_);
    while (step_ < end) {
        keep_anchor();
        record_frame();
        take_batch(end);
        reporter_.reached(step_);
    }
    return step_ == last_step_ ? finish() : Outcome::paused;
}

Standing Loop::standing() const {
    Standing standing = reporter_.standing();
    standing.restart_interval = simulation_.restart_interval();
    return standing;
}

// A new simulation has put its atoms into the box, which rounds them. The run that it resumes had
// not yet done so when it took its frame.
State Loop::state() {
    return start_.resumed ? *start_.resumed : simulation_.state();
}

/// The search that it may need puts the atoms into the box, in a resumed run as in a whole one.
Potential Loop::potential() {
    keep_anchor();
    start_.resumed.reset();
    return simulation_.potential();
}

// PLUMED adds no hill at the step from which it restarts, so it must see that step now.
State Loop::state_for_checkpoint() {
    if (!run_.options.bias) return state();
    start_.resumed = state();
    simulation_.potential();
    return state();
}

void Loop::set_state(State state) {
    if (state.step != step_)
        throw std::logic_error(
            format("a run at step {} got a state of step {}", step_, state.step));
    anchor_.reset();
    if (step_ >= anchor_step() && step_ < last_step_) anchor_ = state;
    simulation_.set_state(std::move(state));
    start_.resumed.reset();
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

/// A deterministic run that ends between restart steps keeps the state of the last of them, unless
/// a bias would then see steps twice.
std::int64_t Loop::anchor_step() const {
    const std::int64_t past = last_step_ % simulation_.common_restart_interval();
    return run_.options.deterministic && !run_.options.bias ? last_step_ - past : last_step_;
}

void Loop::keep_anchor() {
    if (!anchor_ && step_ >= anchor_step() && step_ < last_step_) anchor_ = state();
}

std::int64_t Loop::end_of_batch(std::int64_t limit) const {
    if (anchor_step() > step_) limit = std::min(limit, anchor_step());
    return std::min(limit, output::next_frame_after(run_.settings.output, step_));
}

void Loop::take_batch(std::int64_t limit) {
    const std::int64_t steps = end_of_batch(limit) - step_;
    simulation_.advance(steps);
    count(steps);
    std::vector<Sample> samples = simulation_.take_samples();
    const Reporter::OutputTimer timer(reporter_);
    if (run_.recorder) run_.recorder->add_samples(std::move(samples));
    record_pull_rows();
}

void Loop::record_pull_rows() {
    std::vector<PullRow> rows = simulation_.take_pull_rows();
    if (run_.recorder) run_.recorder->add_pull_rows(std::move(rows));
}

void Loop::record_frame() {
    if (!output::has_frame(run_.settings.output, step_)) return;
    const Reporter::OutputTimer timer(reporter_);
    PendingState frame =
        start_.resumed ? as_pending(state())
                       : simulation_.frame(falls_on(step_, run_.settings.output.velocity_interval));
    std::vector<Vec3> forces;
    if (falls_on(step_, run_.settings.output.force_interval)) forces = simulation_.forces();
    if (run_.recorder) run_.recorder->add_frame(std::move(frame), std::move(forces));
}

void Loop::write_checkpoint(State state, std::optional<State> anchor) {
    for (const auto& [name, values] : run_.annex->records) state.forces[name] = values;
    if (run_.options.bias) run_.options.bias->save(state.forces);
    if (run_.recorder) run_.recorder->write_checkpoint(std::move(state), std::move(anchor));
}

void Loop::write_checkpoint() {
    if (std::exchange(checkpointed_step_, step_) == step_) return;
    write_checkpoint(state_for_checkpoint());
    if (run_.recorder && !run_.options.name.empty()) run_.recorder->wait();
}

void Loop::stop(const std::string& reason) {
    // The log is closed first, so that a resume does not trim this process's timings away.
    reporter_.stop_clock(simulation_);
    reporter_.close_stopped(reason);
    write_checkpoint();
    reporter_.announce();
}

/// The last step is measured, but it is not part of the checkpoint: an extension repeats it.
Outcome Loop::finish() {
    reporter_.stop_clock(simulation_);
    State final_state = state_for_checkpoint();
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
