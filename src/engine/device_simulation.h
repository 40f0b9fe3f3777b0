#pragma once

#include <optional>

#include "domain/snapshots.h"
#include "engine/stepper.h"

namespace tessera::engine {

/// A simulation whose every step runs on devices, one for each rank.
class DeviceSimulation : public Simulation {
public:
    DeviceSimulation(gpu::Device& device, const System& system, const Settings& settings,
                     const State& start, const SimulationOptions& options,
                     const mpi::Communicator& ranks = {});

    Potential potential() override;
    std::vector<Vec3> forces() override;
    void constrain_start() override;
    void submit(std::int64_t steps) override { stepper().submit(steps, false); }
    void wait() final;
    void advance_measured() override;
    std::vector<Sample> take_samples() override { return context().take_samples(); }
    std::vector<PullRow> take_pull_rows() override { return context().take_pull_rows(); }
    State state() override;
    PendingState frame(bool needs_velocities) override;
    Box box() override { return context().stages().domain.read_box(); }
    void set_state(State state) override;
    void set_parameter(std::string_view name, double value) override;
    std::vector<std::string> energy_terms() const override { return context_.energy_terms(); }
    std::unique_ptr<MinimiserBackend> minimiser_backend() override;
    int restart_interval() const override { return setup_.schedule.search_interval; }
    int common_restart_interval() const override;
    Description describe() const override;
    std::vector<PhaseTime> phase_times() override;

    const RunSetup& setup() const { return setup_; }

    /// Waits for the submitted steps.
    StepContext& context();

private:
    Stepper& stepper();
    void complete_velocities();

    gpu::Device& device_;
    RunSetup setup_;
    StepContext context_;
    std::optional<Stepper> stepper_;  // only for dynamics
    domain::Snapshots snapshots_;
};

}  // namespace tessera::engine
