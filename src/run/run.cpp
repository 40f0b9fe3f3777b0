#include "run/run.h"

#include "run/handover.h"
#include "run/minimisation.h"

namespace tessera::run {

Run::Run(Origin origin, const System& system, const Settings& settings, State state,
         const MakeSimulation& make_simulation)
    : origin_(std::move(origin)), context_{system,          settings, origin_.options(),
                                           origin_.ranks(), nullptr,  &annex_} {
    standing_.step = origin_.first_step(settings);
    standing_.steps_done = standing_.step - settings.first_step;
    if (context_.options.files.h5md && output::h5md_interval(settings.output) == 0) {
        throw InputError("--h5md has no frames to write: set nstxout or nstxout-compressed");
    }
    origin_.take_over(system, settings);
    if (origin_.is_complete(system, settings)) {
        standing_.outcome = Outcome::finished;
        return;
    }
    first_box_ = origin_.first_box().value_or(state.box);
    input_ = {.box = state.box};
    if (context_.ranks.is_root()) input_->positions = state.positions;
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
}

void Run::open_files() {
    if (!input_) return;
    recorder_ = origin_.open_files(context_.system, context_.settings, simulation_->energy_terms(),
                                   first_box_, *input_);
    context_.recorder = recorder_.get();
    input_.reset();
}

void Run::attempt(const std::function<void()>& work) {
    if (standing_.outcome != Outcome::paused) return;
    if (is_attempting_) return work();
    is_attempting_ = true;
    try {
        if (!loop_) {
            work();
        } else if (!loop_->attempt(work)) {
            standing_.outcome = Outcome::failed;
        }
    } catch (const std::exception&) {
        standing_.outcome = Outcome::failed;
        throw;
    }
    is_attempting_ = false;
}

void Run::begin() {
    if (loop_ || standing_.outcome != Outcome::paused) return;
    open_files();
    if (context_.settings.minimises()) {
        standing_ = minimise(context_, *simulation_, start_);
        return;
    }
    loop_.emplace(context_, *simulation_, std::move(start_));
    if (!loop_->attempt([&] { loop_->begin(); })) standing_.outcome = Outcome::failed;
}

Outcome Run::advance_to(std::int64_t step) {
    if (context_.settings.minimises() && step < last_step_of(context_.settings))
        throw std::logic_error("a minimisation cannot pause");
    attempt([&] { begin(); });
    attempt([&] { standing_.outcome = loop_->advance_to(step); });
    return standing_.outcome;
}

Standing Run::standing() const {
    Standing standing =
        loop_ && standing_.outcome != Outcome::failed ? loop_->standing() : standing_;
    standing.outcome = standing_.outcome;
    return standing;
}

void Run::stop(const std::string& reason) {
    paused_loop().stop(reason);
    standing_.outcome = Outcome::stopped;
}

void Run::abandon(const std::string& reason) {
    paused_loop().abandon(reason);
    standing_.outcome = Outcome::failed;
}

Loop& Run::paused_loop() {
    if (!loop_ || standing_.outcome != Outcome::paused)
        throw std::logic_error("the run is not paused");
    return *loop_;
}

}  // namespace tessera::run
