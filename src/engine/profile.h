#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "domain/decomposition.h"
#include "engine/run_setup.h"
#include "model/simulation.h"
#include "mpi/message_clock.h"

namespace tessera::engine {

/// Where the time goes, from the device's timestamps on a sample of the steps. Timing takes a GPU
/// several microseconds a launch, so it times few; on a CPU it is free.
class Profile {
public:
    Profile(const RunSetup& setup, const gpu::DeviceInfo& device);

    /// For the batch that begins at this step.
    bool wants_timing(std::int64_t step) const;

    /// Set if only a few of the next steps are to be timed.
    std::optional<int> most_steps_from(std::int64_t step) const;

    void add_steps(int steps) { steps_ += steps; }
    void run_timed(gpu::Executable& executable, std::int64_t step, int steps);

    /// A search that was not part of any steps.
    void add_search(double seconds) { search_seconds_ += seconds; }
    void add_wall_time(double seconds) { wall_seconds_ += seconds; }

    /// The sampled shares of the wall time.
    std::vector<PhaseTime> phase_times() const;

    /// Seconds per step as they were measured, averaged over the ranks. All ranks call.
    std::vector<PhaseTime> step_times() const;

    /// Once enough steps are timed, compares the ranks' loads, and moves the domains' boundaries
    /// unless the run is deterministic. All ranks call.
    void balance(domain::Decomposition& decomposition);

    /// How much longer the slowest rank worked than the average, lately.
    double imbalance() const;

private:
    bool opens_window(std::int64_t step) const;

    const RunSetup& setup_;
    bool on_gpu_;
    std::vector<std::size_t> cards_;  // by rank
    std::int64_t steps_ = 0;
    std::int64_t window_start_;
    bool has_had_window_ = false;
    int rest_of_window_ = 0;  // the steps that no timed batch stands for yet
    std::int64_t timed_steps_ = 0;
    std::optional<std::int64_t> end_of_last_timing_;
    gpu::PhaseSeconds sampled_{};
    mpi::MessageSeconds messages_;
    double search_seconds_ = 0, wall_seconds_ = 0;

    bool is_balancing_;
    int load_steps_ = 0;
    double load_ = 0;
    std::vector<double> recent_loads_;
};

}  // namespace tessera::engine
