#include "run/minimisation.h"

#include <cmath>

#include "dynamics/minimiser.h"
#include "output/atom_names.h"
#include "output/mdrun_log.h"
#include "run/pacer.h"
#include "run/reporter.h"
#include "support/format.h"

namespace tessera::run {
namespace {

using dynamics::Descent;

output::MinimisationReport report_on(const Descent& descent) {
    return {.converged = descent.outcome == Descent::Outcome::converged,
            .potential = descent.norms.potential.energies.potential(),
            .largest_force = descent.norms.largest_force,
            .atom = descent.norms.atom};
}

std::string verdict_on(const RunContext& run, const Descent& descent, std::int64_t steps) {
    if (run.options.files.mdrun) {
        return output::mdrun_minimiser_lines(
            run.settings, report_on(descent), steps, descent.outcome == Descent::Outcome::stalled,
            std::sqrt(descent.norms.force_squared / run.system.atom_count()));
    }
    const bool is_steepest = run.settings.integrator == Integrator::steepest_descent;
    const std::string goal = format("emtol = {:g}", run.settings.minimiser.force_tolerance);
    std::string result = format("did not reach {} in {} steps", goal, steps);
    if (descent.outcome == Descent::Outcome::converged)
        result = format("converged to {} in {} steps", goal, steps);
    if (descent.outcome == Descent::Outcome::stalled) result += ": no lower energy can be resolved";
    return format("{} {}.\nPotential energy: {:.8g} kJ/mol\nLargest force: {:.6g} kJ/mol/nm on {}",
                  is_steepest ? "Steepest descent" : "Conjugate gradients", result,
                  descent.norms.potential.energies.potential(), descent.norms.largest_force,
                  output::describe_atom(run.system, descent.norms.atom));
}

class Minimisation {
public:
    Minimisation(const RunContext& run, Simulation& simulation, const LoopStart& start)
        : run_(run),
          simulation_(simulation),
          start_(start),
          reporter_(run, start),
          pacer_(run.options, run.ranks) {}

    Outcome run() try {
        reporter_.begin(simulation_.describe());
        if (start_.constrains) simulation_.constrain_start();
        box_ = simulation_.state().box;
        Settings remaining = run_.settings;
        if (remaining.steps > 0) remaining.steps = last_step_of(remaining) - start_.step;
        reporter_.start_clock();
        const Descent descent =
            dynamics::minimise(*simulation_.minimiser_backend(), remaining,
                               [&](const Descent& lower) { return observe(lower); });
        if (descent.outcome == Descent::Outcome::not_finite) {
            throw BlowUp(BlowUp::Cause::not_finite, start_.step, {}, state_at(descent));
        }
        return conclude(descent);
    } catch (BlowUp& blow_up) {
        return reporter_.fail(blow_up);
    }

    Standing standing() const { return reporter_.standing(); }

private:
    State state_at(const Descent& descent) {
        State state = simulation_.state();
        state.step = start_.step + descent.steps;
        state.velocities.clear();
        return state;
    }

    Sample report(const Descent& descent) {
        const ForceNorms& norms = descent.norms;
        const std::int64_t step = start_.step + descent.steps;
        reporter_.reached(step, report_on(descent));
        return {.step = step,
                .box = box_,
                .potential = norms.potential,
                .group_kinetic = std::vector<double>(run_.system.thermostat_groups.count())};
    }

    /// A sample is held back until there is a lower one: the last is no part of the checkpoint.
    bool observe(const Descent& descent) {
        if (run_.recorder && lowest_) run_.recorder->add_samples({std::move(*lowest_)});
        lowest_ = report(descent);
        const OutputSettings& output = run_.settings.output;
        const bool is_on_record = start_.resumed && descent.steps == 0;
        if (!is_on_record && output::has_frame(output, lowest_->step)) {
            State state = state_at(descent);
            std::vector<Vec3> forces;
            if (falls_on(lowest_->step, output.force_interval)) forces = simulation_.forces();
            if (run_.recorder)
                run_.recorder->add_frame(as_pending(std::move(state)), std::move(forces));
        }
        pacer_.look(1);
        if (pacer_.summary_is_due()) reporter_.write_summary(simulation_);
        return pacer_.stop_reason().empty();
    }

    Outcome conclude(const Descent& descent) {
        Sample last = report(descent);
        reporter_.stop_clock(simulation_);
        State state = state_at(descent);
        const bool stopped = descent.outcome == Descent::Outcome::interrupted;
        if (stopped) reporter_.close_stopped(pacer_.stop_reason());
        if (run_.recorder) run_.recorder->write_checkpoint(state, {});
        if (!stopped) {
            const bool is_in_trr = lowest_->step == state.step &&
                                   falls_on(state.step, run_.settings.output.position_interval);
            if (run_.recorder && !is_in_trr) run_.recorder->add_last_positions(state);
            if (run_.recorder) run_.recorder->add_last_sample(std::move(last));
            reporter_.close_finished(
                verdict_on(run_, descent, state.step - run_.settings.first_step), state);
        }
        reporter_.announce();
        return stopped ? Outcome::stopped : Outcome::finished;
    }

    const RunContext& run_;
    Simulation& simulation_;
    const LoopStart& start_;
    Reporter reporter_;
    Pacer pacer_;
    Box box_;
    std::optional<Sample> lowest_;
};

}  // namespace

Standing minimise(const RunContext& run, Simulation& simulation, const LoopStart& start) {
    Minimisation minimisation(run, simulation, start);
    const Outcome outcome = minimisation.run();
    Standing standing = minimisation.standing();
    standing.outcome = outcome;
    return standing;
}

}  // namespace tessera::run
