#pragma once

#include <optional>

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
    void advance(std::int64_t steps) override { stepper().advance(steps, false); }
    void advance_measured() override { stepper().advance(1, true); }
    std::vector<Sample> take_samples() override { return context_.take_samples(); }
    State state() override;
    std::unique_ptr<MinimiserBackend> minimiser_backend() override;
    int restart_interval() const override { return setup_.schedule.search_interval; }
    Description describe() const override;
    std::vector<PhaseTime> phase_times() override;

    const RunSetup& setup() const { return setup_; }
    StepContext& context() { return context_; }

private:
    Stepper& stepper();

    gpu::Device& device_;
    RunSetup setup_;
    StepContext context_;
    std::optional<Stepper> stepper_;  // only for dynamics
};

}  // namespace tessera::engine
