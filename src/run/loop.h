#pragma once

#include <functional>
#include <optional>

#include "run/reporter.h"

namespace tessera::run {

/// Takes a simulation towards the last step, a stop or a blow-up, and records it. As in GROMACS,
/// frame n holds x(n), v(n - 1/2) and f(n), so it is taken before step n.
class Loop {
public:
    Loop(const RunContext& run, Simulation& simulation, LoopStart start);

    /// Does work on the loop, and ends its log if that fails. Returns false after a blow-up.
    bool attempt(const std::function<void()>& work);

    void begin();
    Outcome advance_to(std::int64_t step);

    /// All but the outcome.
    Standing standing() const;

    /// Returns when the checkpoint is on the disk, unless the run is alone.
    void write_checkpoint();
    void write_summary() { reporter_.write_summary(simulation_); }
    void stop(const std::string& reason);
    void abandon(const std::string& reason) { reporter_.log_error(reason); }

    State state();
    Potential potential();

    /// The state must be of the present step, since the files go on from there.
    void set_state(State state);
    void set_parameter(std::string_view name, double value);

private:
    void count(std::int64_t steps);
    std::int64_t anchor_step() const;
    void keep_anchor();
    std::int64_t end_of_batch(std::int64_t limit) const;
    void take_batch(std::int64_t limit);
    void record_frame();
    void record_pull_rows();
    State state_for_checkpoint();
    void write_checkpoint(State state, std::optional<State> anchor = {});
    Outcome finish();

    const RunContext& run_;
    Simulation& simulation_;
    LoopStart start_;
    std::int64_t step_;
    const std::int64_t last_step_;
    std::optional<State> anchor_;
    Reporter reporter_;
    std::int64_t checkpointed_step_;  // or the first, which needs no checkpoint
};

}  // namespace tessera::run
