#pragma once

#include <optional>

#include "run/pacer.h"
#include "run/reporter.h"

namespace tessera::run {

/// Takes a simulation towards the last step, a stop or a blow-up, and records it. As in GROMACS,
/// frame n holds x(n), v(n - 1/2) and f(n), so it is taken before step n.
class Loop {
public:
    Loop(const RunContext& run, Simulation& simulation, LoopStart start);

    Outcome advance_to(std::int64_t step);

    State state();

    /// The state must be of the present step, since the files go on from there.
    void set_state(State state);
    void set_parameter(std::string_view name, double value);

private:
    void begin();
    void count(std::int64_t steps);
    std::int64_t anchor_step() const;
    void keep_anchor();
    bool can_restart_here() const;
    std::int64_t end_of_batch(std::int64_t limit) const;
    std::int64_t take_batch(std::int64_t limit);
    void record_frame();
    void record_pull_rows();
    void write_checkpoint(State state, std::optional<State> anchor = {});
    Outcome stop(const std::string& reason);
    Outcome finish();

    const RunContext& run_;
    Simulation& simulation_;
    LoopStart start_;
    std::int64_t step_;
    const std::int64_t last_step_;
    std::optional<State> anchor_;
    Reporter reporter_;
    std::optional<Pacer> pacer_;  // once the clock runs
};

}  // namespace tessera::run
