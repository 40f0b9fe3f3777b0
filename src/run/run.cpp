#include "run/run.h"

#include "run/handover.h"
#include "run/minimisation.h"

namespace tessera::run {

Run::Run(Origin origin, const System& system, const Settings& settings, State state,
         const MakeSimulation& make_simulation)
    : origin_(std::move(origin)), context_{system, settings, origin_.options(), origin_.ranks()} {
    if (context_.options.files.h5md && output::h5md_interval(settings.output) == 0) {
        throw InputError("--h5md has no frames to write: set nstxout or nstxout-compressed");
    }
    origin_.take_over(system, settings);
    if (origin_.is_complete(system, settings)) {
        outcome_ = Outcome::finished;
        return;
    }
    const Box box = origin_.first_box().value_or(state.box);
    State input{.box = state.box};
    if (context_.ranks.is_root()) input.positions = state.positions;
    const output::Checkpoint* resumed = origin_.resumed();
    start_.recorded_from = origin_.first_step(settings);
    state = origin_.starting_state(system, settings, std::move(state));
    start_.step = state.step;
    start_.seed = state.seed;
    if (resumed) start_.resumed = state;
    if (resumed && !context_.ranks.is_root())
        start_.resumed->positions = start_.resumed->velocities = {};
    start_.constrains = !resumed && (!settings.continuation || settings.generate_velocities);

    simulation_ = make_simulation(std::move(state));
    if (origin_.velocities_lag()) {
        catch_up_velocities(system, settings, *simulation_);
        start_.resumed = simulation_->state();
    }
    recorder_ = origin_.open_files(system, settings, simulation_->energy_terms(), box, input);
    context_.recorder = recorder_.get();
}

Outcome Run::advance_to(std::int64_t step) {
    if (outcome_ != Outcome::paused) return outcome_;
    const bool minimises = context_.settings.minimises();
    if (minimises && step < last_step_of(context_.settings))
        throw std::logic_error("a minimisation cannot pause");
    outcome_ = Outcome::failed;  // if what follows throws
    if (minimises) return outcome_ = minimise(context_, *simulation_, start_);
    if (!loop_) loop_.emplace(context_, *simulation_, std::move(start_));
    return outcome_ = loop_->advance_to(step);
}

Loop& Run::paused_loop() {
    if (!loop_ || outcome_ != Outcome::paused) throw std::logic_error("the run is not paused");
    return *loop_;
}

}  // namespace tessera::run
