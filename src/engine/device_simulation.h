#pragma once

#include <optional>

#include "engine/stepper.h"

namespace tessera::engine {

/// A simulation whose every step runs on devices, one for each rank.
class DeviceSimulation : public Simulation {
public:
    DeviceSimulation(gpu::Device& device, const System& system, const Settings& settings,
                     const State& start, const SimulationOptions& options,
                     const domain::Communicator& ranks = {});

    Potential potential() override;
    std::vector<Vec3> forces() override;
    void constrain_start() override;
    void advance(std::int64_t steps) override { stepper().advance(steps, false); }
    void advance_measured() override { stepper().advance(1, true); }
    std::vector<Sample> take_samples() override { return workspace_.take_samples(); }
    State state() override;
    std::unique_ptr<Landscape> landscape() override;
    int restart_interval() const override { return blueprint_.schedule.search_interval; }
    Description describe() const override;
    std::vector<PhaseTime> phase_times() override;

    const Blueprint& blueprint() const { return blueprint_; }
    Workspace& workspace() { return workspace_; }

private:
    Stepper& stepper();

    gpu::Device& device_;
    Blueprint blueprint_;
    Workspace workspace_;
    std::optional<Stepper> stepper_;  // only for dynamics
};

}  // namespace tessera::engine
