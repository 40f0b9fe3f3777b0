#include "run/rerun.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <span>

#include "model/stepping.h"
#include "mpi/every_rank.h"
#include "output/process.h"
#include "output/progress.h"
#include "output/trajectory_reader.h"
#include "run/make_simulation.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/stopwatch.h"

namespace tessera::run {
namespace {

/// What every rank must know of a frame.
struct FrameHeading {
    enum class Kind { frame, end, stop, fault };

    Kind kind = Kind::end;
    std::int64_t step = 0;
    double time = 0;
    Box box;
};

/// Forces that vary in time take it from the step, while a frame's time need not fit its step.
std::int64_t step_at_time_of(const FrameHeading& frame, const Settings& settings) {
    constexpr double largest_step = 0x1p53;
    const double rounding = std::numeric_limits<float>::epsilon() * std::abs(frame.time);
    if (std::abs(settings.time_at(frame.step) - frame.time) <= rounding)
        return std::max<std::int64_t>(frame.step, 0);
    const double steps = (frame.time - settings.time_at_step_zero) / settings.time_step;
    return std::isnan(steps) ? 0 : std::llround(std::clamp(steps, -largest_step, largest_step));
}

/// Hands the root's frames to every rank, so that all end or fail together.
class FrameFeed {
public:
    FrameFeed(const System& system, const Settings& settings, const RerunOptions& options,
              const mpi::Communicator& ranks)
        : atoms_(system.atom_count()), settings_(settings), options_(options), ranks_(ranks) {
        heading_.step = settings.first_step - 1;
    }

    /// Moves to the next frame. Returns false after the last, or when asked to stop.
    bool advance() {
        std::string fault;
        try {
            if (ranks_.is_root()) read();
        } catch (const InputError& error) {
            heading_.kind = FrameHeading::Kind::fault;
            fault = error.what();
        }
        ranks_.broadcast(std::as_writable_bytes(std::span(&heading_, 1)));
        if (heading_.kind == FrameHeading::Kind::fault)
            throw InputError(mpi::texts_of_every_rank(ranks_, fault).front());
        return heading_.kind == FrameHeading::Kind::frame;
    }

    const FrameHeading& heading() const { return heading_; }

    // These are for the root alone.
    const std::vector<Vec3>& positions() const { return positions_; }
    const output::TrajectoryReader& reader() const { return *reader_; }

    std::string place() const { return reader_ ? reader_->place() : options_.trajectory.string(); }

    /// The positions move into the state, on the root.
    State take_state() {
        return {.step = step_at_time_of(heading_, settings_),
                .box = heading_.box,
                .positions = std::move(positions_),
                .keeps_sites = !options_.rebuilds_sites};
    }

    /// A copy, with the positions on every rank.
    State shared_state() {
        positions_.resize(atoms_);
        ranks_.broadcast(std::as_writable_bytes(std::span(positions_)));
        State state = take_state();
        positions_ = state.positions;
        return state;
    }

private:
    bool wants_stop() const {
        constexpr double seconds_per_hour = 3600, share_to_use = 0.99;
        return options_.stop_signal() != 0 ||
               (options_.max_hours &&
                output::process_seconds() > share_to_use * seconds_per_hour * *options_.max_hours);
    }

    // As in GROMACS, frames without a step are counted, and their time defaults to the step.
    void read() {
        const bool is_first = !reader_;
        if (is_first) reader_.emplace(options_.trajectory, atoms_);
        std::optional<output::StoredFrame> frame = reader_->next();
        if (!frame || (!is_first && wants_stop())) {
            heading_.kind = frame ? FrameHeading::Kind::stop : FrameHeading::Kind::end;
            return;
        }
        if (settings_.slab.bounded(*frame->box).longest_cutoff() <= settings_.longest_cutoff())
            throw InputError(format("{}: {}", place(), box_too_small(*frame->box, settings_)));
        const std::int64_t step = frame->step ? *frame->step : heading_.step + 1;
        heading_ = {FrameHeading::Kind::frame, step,
                    frame->time.value_or(static_cast<double>(step)), *frame->box};
        positions_ = std::move(frame->positions);
    }

    int atoms_;
    const Settings& settings_;
    const RerunOptions& options_;
    const mpi::Communicator& ranks_;
    std::optional<output::TrajectoryReader> reader_;
    FrameHeading heading_;
    std::vector<Vec3> positions_;
};

InputError fault_in_frame(const FrameFeed& feed, const BlowUp& blow_up) {
    return InputError(format("{}: {}", feed.place(),
                             blow_up.cause == BlowUp::Cause::beyond_cutoff ||
                                     blow_up.cause == BlowUp::Cause::no_potential
                                 ? blow_up.what()
                                 : "a virtual site is far from the atoms that it is built on"));
}

Settings for_single_points(Settings settings) {
    // A minimiser may pass through positions whose energy is wrong, and a rerun must refuse them.
    if (settings.minimises()) settings.integrator = Integrator::leap_frog;
    settings.pair_list = {};  // every frame gets a list of its own
    return settings;
}

class Rerun {
public:
    Rerun(const System& system, const Settings& settings, const RerunOptions& options,
          const mpi::Communicator& ranks)
        : system_(system),
          deck_settings_(settings),
          settings_(for_single_points(settings)),
          options_(options),
          ranks_(ranks),
          feed_(system, settings_, options, ranks),
          report_{.ranks = ranks.size(), .deterministic = options.simulation.deterministic} {}

    RerunResult run() {
        try {
            begin();
            const Stopwatch watch;
            do {
                evaluate_frame();
                report_.loop_seconds = watch.seconds();
                if (progress_ && progress_->is_due()) show_progress();
            } while (feed_.advance());
            if (record_) record_->wait();
            report_.loop_seconds = watch.seconds();
        } catch (const BlowUp& blow_up) {
            log_error(fault_in_frame(feed_, blow_up).what());
            throw fault_in_frame(feed_, blow_up);
        } catch (const std::runtime_error& error) {
            log_error(error.what());
            throw;
        }
        report_.finished = feed_.heading().kind == FrameHeading::Kind::end;
        if (record_) conclude();
        return {report_.steps, report_.loop_seconds, report_.finished};
    }

private:
    void begin() {
        feed_.advance();
        if (const auto& bias = options_.simulation.bias)
            bias->start(system_, settings_, Bias::Use::rerun, {});
        simulation_ =
            make_simulation(system_, settings_, feed_.shared_state(), options_.simulation, ranks_);
        report_.description = simulation_->describe();
        if (!ranks_.is_root()) return;
        record_.emplace(system_, deck_settings_, simulation_->energy_terms(), options_.files,
                        report_);
        output::tell(format("Rerunning {} with {} atoms on {} ({}{})", options_.trajectory.string(),
                            system_.atom_count(), report_.description.device,
                            report_.description.backend,
                            ranks_.size() > 1 ? format(", {} ranks", ranks_.size()) : ""));
        progress_.emplace();
    }

    void evaluate_frame() {
        const FrameHeading& heading = feed_.heading();
        const bool has_forces = falls_on(heading.step, settings_.output.force_interval);
        output::RerunFrame frame{.sample = {.step = heading.step, .box = heading.box},
                                 .time = heading.time};
        if (has_forces && falls_on(heading.step, settings_.output.position_interval))
            frame.positions = feed_.positions();
        simulation_->set_state(feed_.take_state());
        frame.sample.potential = simulation_->potential();
        if (!std::isfinite(frame.sample.potential.energies.potential())) {
            throw InputError(format(
                "{}: the energy is not finite: atoms overlap, or a term is outside its range",
                feed_.place()));
        }
        if (has_forces) frame.forces = simulation_->forces();
        if (record_) record_->add(std::move(frame));
        if (report_.steps == 0) report_.first_step_seconds = output::process_seconds();
        report_.loop_steps = ++report_.steps;
    }

    double frames_per_second() const {
        return static_cast<double>(report_.steps) / report_.loop_seconds;
    }

    void show_progress() {
        const double share = feed_.reader().share_read();
        std::string text = format("frame {}  {:g} ps  {:.1f} frames/s", report_.steps - 1,
                                  feed_.heading().time, frames_per_second());
        if (share > 0 && share < 1)
            text += "  " + output::duration_text(report_.loop_seconds * (1 / share - 1)) + " left";
        progress_->show(report_.finished ? 1 : share, text);
    }

    void conclude() {
        show_progress();
        progress_.reset();
        const std::vector<std::string> warnings = feed_.reader().warnings();
        const std::string verdict =
            format("{} {} frame{} in {:.3f} s: {:.1f} frames/s",
                   report_.finished ? "Reran" : "Stopped after", report_.steps,
                   report_.steps == 1 ? "" : "s", report_.loop_seconds, frames_per_second());
        record_->end(report_, warnings, verdict);
        for (const std::string& warning : warnings) output::tell("tessera: warning: " + warning);
        std::puts(verdict.c_str());
    }

    void log_error(const std::string& message) try {
        progress_.reset();
        if (record_) record_->end(report_, {}, "Error: " + message);
    } catch (const std::runtime_error&) {
        return;  // the first error is the one to tell
    }

    const System& system_;
    const Settings& deck_settings_;
    Settings settings_;
    const RerunOptions& options_;
    const mpi::Communicator& ranks_;
    FrameFeed feed_;
    output::Report report_;
    std::unique_ptr<Simulation> simulation_;
    std::optional<output::RerunRecord> record_;
    std::optional<output::Progress> progress_;
};

}  // namespace

RerunResult rerun(const System& system, const Settings& settings, RerunOptions options,
                  const mpi::Communicator& ranks) {
    options.simulation.single_point = true;
    return Rerun(system, settings, options, ranks).run();
}

}  // namespace tessera::run
