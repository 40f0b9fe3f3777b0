#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "output/process.h"
#include "output/progress.h"
#include "run/context.h"

namespace tessera::run {

/// Times a run and tells the user how it goes. Every rank makes every call; the root speaks.
class Reporter {
public:
    /// Books its lifetime as time that the loop spent on output.
    class OutputTimer {
    public:
        explicit OutputTimer(Reporter& reporter) : total_(reporter.output_seconds_) {}
        ~OutputTimer() { total_ += output::process_seconds() - start_; }

    private:
        double& total_;
        double start_ = output::process_seconds();
    };

    Reporter(const RunContext& run, const LoopStart& start);

    void begin(Description description);
    void start_clock();
    void reached(std::int64_t step);
    void reached(std::int64_t step, const output::MinimisationReport& lowest);
    void write_summary(Simulation& simulation);

    /// All but the outcome and the restart interval.
    Standing standing() const;

    /// Waits for the frames in flight first, since their cost belongs to the loop.
    void stop_clock(Simulation& simulation);

    // These end the log and the summary.
    void close_stopped(const std::string& reason);
    void close_finished(const std::string& verdict, State& final_state);

    /// Waits for the files, and prints the result.
    void announce();

    /// Explains a blow-up, and writes the last good frame.
    Outcome fail(BlowUp& blow_up);

    /// Ends the log with any other error, if it can still be written.
    void log_error(const std::string& message);

private:
    bool is_alone() const { return run_.options.name.empty(); }
    std::string with_name(const std::string& message) const;
    void measure(Simulation& simulation);
    void show_progress();
    bool warm_up_ends(std::int64_t step) const;
    std::string closing_lines() const;

    const RunContext& run_;
    std::int64_t first_step_;  // of those that are timed
    double begun_ = 0;         // in process_seconds()
    double clock_start_ = 0;   // in working_seconds()
    std::clock_t core_clock_start_ = 0;
    bool has_warmed_up_ = false;  // the timings have started anew
    double output_seconds_ = 0;
    output::Report report_;
    std::optional<output::Progress> progress_;
    std::string verdict_;
    std::string performance_;  // as mdrun tells it
    output::Summary summary_;
};

}  // namespace tessera::run
