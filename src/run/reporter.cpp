#include "run/reporter.h"

#include <cstdio>

#include "output/mdrun_log.h"
#include "run/blow_up.h"
#include "support/format.h"

namespace tessera::run {

using output::process_seconds;
using output::working_seconds;

Reporter::Reporter(const RunContext& run, const LoopStart& start)
    : run_(run),
      first_step_(start.recorded_from),
      report_{.steps = start.recorded_from - run.settings.first_step,
              .ranks = run.ranks.size(),
              .seed = start.seed,
              .deterministic = run.options.deterministic} {}

void Reporter::begin(Description description) {
    report_.description = std::move(description);
    if (!run_.recorder) return;
    run_.recorder->begin(report_);
    if (!is_alone()) return;
    output::tell(
        format("{} {} atoms on {} ({}{})", run_.settings.minimises() ? "Minimising" : "Running",
               run_.system.atom_count(), report_.description.device, report_.description.backend,
               report_.ranks > 1 ? format(", {} ranks", report_.ranks) : ""));
}

std::string Reporter::with_name(const std::string& message) const {
    return is_alone() ? message : format("{}: {}", run_.options.name, message);
}

Standing Reporter::standing() const {
    const Settings& settings = run_.settings;
    Standing standing = {.step = settings.first_step + report_.steps,
                         .steps_done = report_.steps,
                         .steps_in_all = settings.steps};
    if (settings.minimises()) return standing;
    standing.ns_per_day =
        output::ns_per_day(report_.loop_steps, settings.time_step, report_.loop_seconds);
    standing.timed_seconds = report_.loop_seconds;
    return standing;
}

void Reporter::start_clock() {
    clock_start_ = working_seconds();
    core_clock_start_ = std::clock();
    report_.first_step_seconds = begun_ = process_seconds();
    if (run_.recorder && is_alone()) progress_.emplace();
}

bool Reporter::warm_up_ends(std::int64_t step) const {
    const RunOptions& options = run_.options;
    if (has_warmed_up_ || step == last_step_of(run_.settings)) return false;
    return (options.untimed_steps && step - first_step_ >= *options.untimed_steps) ||
           (options.untimed_hours && process_seconds() >= *options.untimed_hours * 3600);
}

void Reporter::reached(std::int64_t step) {
    const double now = working_seconds();
    if (report_.loop_steps == 0 && !has_warmed_up_) report_.first_step_seconds = process_seconds();
    if (warm_up_ends(step)) {
        has_warmed_up_ = true;
        clock_start_ = now;
        core_clock_start_ = std::clock();
        first_step_ = step;
        if (run_.recorder)
            run_.recorder->add_to_log(format("step {}: resetting all time counters\n\n", step));
    }
    report_.steps = step - run_.settings.first_step;
    report_.loop_steps = step - first_step_;
    report_.loop_seconds = now - clock_start_;
    if (progress_ && (report_.loop_steps > 0 || report_.minimisation) && progress_->is_due())
        show_progress();
}

void Reporter::reached(std::int64_t step, const output::MinimisationReport& lowest) {
    report_.minimisation = lowest;
    reached(step);
}

void Reporter::show_progress() {
    const auto done = static_cast<double>(report_.steps);
    const auto all = static_cast<double>(run_.settings.steps);
    std::string text = format("step {}", run_.settings.first_step + report_.steps);
    if (const auto& lowest = report_.minimisation) {
        progress_->show(-1, format("{}  potential {:.7g}  largest force {:.4g}", text,
                                   lowest->potential, lowest->largest_force));
        return;
    }
    text += format(
        "  {:.1f} ns/day",
        output::ns_per_day(report_.loop_steps, run_.settings.time_step, report_.loop_seconds));
    if (all > done) {
        const double seconds_per_step =
            report_.loop_seconds / static_cast<double>(report_.loop_steps);
        text += format("  {} left", output::duration_text((all - done) * seconds_per_step));
    }
    progress_->show(all > 0 ? done / all : -1, text);
}

void Reporter::measure(Simulation& simulation) {
    report_.loop_seconds = working_seconds() - clock_start_;
    report_.description = simulation.describe();
    report_.phases = simulation.phase_times();
    report_.phases.push_back({"output", output_seconds_});
    // The phases share out a time that includes the warm-up and any compiling.
    const double timed_share = report_.loop_seconds / (process_seconds() - begun_);
    for (PhaseTime& phase : report_.phases) phase.seconds *= timed_share;
    report_.peak_host_bytes = output::peak_host_bytes();
    run_.ranks.maximum(std::span(&report_.peak_host_bytes, 1));
}

void Reporter::write_summary(Simulation& simulation) {
    measure(simulation);
    if (run_.recorder) run_.recorder->write_summary(report_);
}

void Reporter::stop_clock(Simulation& simulation) {
    if (run_.recorder) {
        const OutputTimer timer(*this);
        run_.recorder->wait();
    }
    measure(simulation);
    const double core_seconds =
        static_cast<double>(std::clock() - core_clock_start_) / CLOCKS_PER_SEC;
    performance_ = output::mdrun_performance_lines(run_.settings, report_, core_seconds);
    if (progress_ && report_.loop_steps > 0) show_progress();
    progress_.reset();
}

std::string Reporter::closing_lines() const {
    const std::string lines = (run_.annex->log_ending ? run_.annex->log_ending() : "") + verdict_;
    if (!run_.options.files.mdrun) return lines;
    return format("{}\n\n{}{}", lines, performance_, output::mdrun_finished_line());
}

void Reporter::close_stopped(const std::string& reason) {
    verdict_ = format("Stopped by {} at step {}; {} goes on from there.", reason,
                      run_.settings.first_step + report_.steps,
                      run_.options.files.mdrun ? "-cpi" : "--resume");
    if (run_.recorder) summary_ = run_.recorder->end(report_, closing_lines(), nullptr);
}

void Reporter::close_finished(const std::string& verdict, State& final_state) {
    verdict_ = verdict;
    report_.finished = true;
    if (!run_.recorder) return;
    run_.recorder->wait();
    report_.peak_host_bytes = std::max(report_.peak_host_bytes, output::peak_host_bytes());
    summary_ = run_.recorder->end(report_, closing_lines(), &final_state);
}

void Reporter::announce() {
    if (!run_.recorder) return;
    run_.recorder->wait();
    if (!summary_.warning.empty()) output::tell("tessera: warning: " + with_name(summary_.warning));
    if (!is_alone()) {
        if (report_.minimisation) output::tell(with_name(verdict_));
        return;
    }
    if (run_.options.files.mdrun) return output::tell(verdict_ + "\n\n" + performance_);
    std::string text = verdict_ + '\n';
    if (summary_.ns_per_day > 0)
        text += format("Performance: {:.3f} ns/day\n", summary_.ns_per_day);
    if (summary_.drift) text += format("Drift: {:.2e} kJ/mol/ps per atom\n", *summary_.drift);
    // With a miniMD deck, standard output is its table alone.
    std::fputs(text.c_str(), run_.settings.reduced_units ? stderr : stdout);
}

void Reporter::log_error(const std::string& message) try {
    progress_.reset();
    if (run_.recorder && !report_.finished)
        run_.recorder->end(report_, "Error: " + message, nullptr);
} catch (const std::runtime_error&) {
    return;  // the first error is the one to tell
}

Outcome Reporter::fail(BlowUp& blow_up) {
    progress_.reset();
    if (run_.recorder) {
        std::string message = explain(run_.system, run_.settings, blow_up);
        const bool has_frame = !blow_up.last_good.positions.empty();
        const std::filesystem::path path = run_.options.files.prefix.with(".last-good.gro");
        if (has_frame)
            message += format("\n  Last good frame: step {}, in {}", blow_up.last_good.step,
                              path.string());
        output::tell("tessera: error: " + with_name(message));
        if (has_frame) run_.recorder->write_structure(path, std::move(blow_up.last_good));
        run_.recorder->end(report_, "Error: " + message, nullptr);
    }
    run_.ranks.barrier();  // mpirun kills every rank once one has failed
    return Outcome::failed;
}

}  // namespace tessera::run
