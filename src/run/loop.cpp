#include "run/loop.h"

#include <algorithm>

#include "run/pacer.h"
#include "run/reporter.h"
#include "support/format.h"

namespace tessera::run {
namespace {

using output::next_multiple;

/// As in GROMACS, frame n holds x(n), v(n - 1/2) and f(n), so it is taken before step n.
class Loop {
public:
    Loop(const RunContext& run, Simulation& simulation, LoopStart start)
        : run_(run),
          output_(run.settings.output),
          simulation_(simulation),
          start_(std::move(start)),
          step_(start_.step),
          last_step_(last_step_of(run.settings)),
          reporter_(run, start_) {}

    Outcome run() try {
        reporter_.begin(simulation_.describe());
        if (start_.constrains) simulation_.constrain_start();
        replay();
        reporter_.start_clock();
        Pacer pacer(run_.options, run_.ranks);
        while (step_ < last_step_) {
            keep_anchor();
            record_frame();
            pacer.look(take_batch(pacer));
            reporter_.reached(step_);
            if (pacer.summary_is_due()) reporter_.write_summary(simulation_);
            if (step_ == last_step_ || !can_restart_here()) continue;
            if (!pacer.stop_reason().empty()) return stop(pacer.stop_reason());
            if (pacer.checkpoint_is_due()) {
                write_checkpoint(state());
                pacer.checkpoint_written();
            }
        }
        return finish();
    } catch (BlowUp& blow_up) {
        return reporter_.fail(blow_up);
    } catch (const std::runtime_error& error) {
        reporter_.log_error(error.what());
        throw;
    }

private:
    /// A new simulation has put its atoms into the box, which rounds them. The run that it resumes
    /// had not yet done so when it took its frame.
    State state() { return start_.resumed ? *start_.resumed : simulation_.state(); }

    void count(std::int64_t steps) {
        step_ += steps;
        start_.resumed.reset();
    }

    /// Goes from a checkpoint's anchor to its step, through steps that are on record already.
    void replay() {
        keep_anchor();
        if (step_ == start_.recorded_from) return;
        simulation_.advance(start_.recorded_from - step_);
        simulation_.take_samples();
        count(start_.recorded_from - step_);
    }

    /// A deterministic run that ends between restart steps keeps the state of the last of them.
    std::int64_t anchor_step() const {
        const std::int64_t past = last_step_ % simulation_.restart_interval();
        return run_.options.deterministic ? last_step_ - past : last_step_;
    }

    void keep_anchor() {
        if (!anchor_ && step_ >= anchor_step() && step_ < last_step_) anchor_ = state();
    }

    bool can_restart_here() const {
        return !run_.options.deterministic || falls_on(step_, simulation_.restart_interval());
    }

    std::int64_t end_of_batch(const Pacer& pacer) const {
        const int restart = simulation_.restart_interval();
        const std::int64_t next_restart = next_multiple(step_, restart);
        std::int64_t end = step_ + pacer.batch();
        if (end > next_restart) {
            const bool must_pause = pacer.checkpoint_is_due() || !pacer.stop_reason().empty();
            end = must_pause ? next_restart : end - end % restart;
        }
        if (anchor_step() > step_) end = std::min(end, anchor_step());
        return std::min({end, output::next_frame_after(output_, step_), last_step_});
    }

    /// Returns the number of steps taken.
    std::int64_t take_batch(const Pacer& pacer) {
        const std::int64_t steps = end_of_batch(pacer) - step_;
        simulation_.advance(steps);
        count(steps);
        std::vector<Sample> samples = simulation_.take_samples();
        const Reporter::OutputTimer timer(reporter_);
        if (run_.recorder) run_.recorder->add_samples(std::move(samples));
        return steps;
    }

    void record_frame() {
        if (!output::has_frame(output_, step_)) return;
        const Reporter::OutputTimer timer(reporter_);
        State frame = state();
        std::vector<Vec3> forces;
        if (falls_on(step_, output_.force_interval)) forces = simulation_.forces();
        if (run_.recorder) run_.recorder->add_frame(std::move(frame), std::move(forces));
    }

    void write_checkpoint(State state, std::optional<State> anchor = {}) {
        if (run_.recorder) run_.recorder->write_checkpoint(std::move(state), std::move(anchor));
    }

    Outcome stop(const std::string& reason) {
        // The log is closed first, so that a resume does not trim this process's timings away.
        reporter_.stop_clock(simulation_);
        reporter_.close_stopped(reason);
        write_checkpoint(state());
        reporter_.announce();
        return Outcome::stopped;
    }

    /// The last step is measured, but it is not part of the checkpoint: an extension repeats it.
    Outcome finish() {
        reporter_.stop_clock(simulation_);
        State final_state = state();
        write_checkpoint(final_state, std::move(anchor_));
        record_frame();
        simulation_.advance_measured();
        for (Sample& sample : simulation_.take_samples()) {
            if (run_.recorder) run_.recorder->add_last_sample(std::move(sample));
        }
        reporter_.close_finished(format("Finished {} steps.", run_.settings.steps), final_state);
        reporter_.announce();
        return Outcome::finished;
    }

    const RunContext& run_;
    const OutputSettings& output_;
    Simulation& simulation_;
    LoopStart start_;
    std::int64_t step_;
    const std::int64_t last_step_;
    std::optional<State> anchor_;
    Reporter reporter_;
};

}  // namespace

Outcome run_loop(const RunContext& run, Simulation& simulation, LoopStart start) {
    return Loop(run, simulation, std::move(start)).run();
}

}  // namespace tessera::run
