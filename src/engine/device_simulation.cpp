#include "engine/device_simulation.h"

#include "domain/transfer.h"
#include "engine/description.h"

namespace tessera::engine {
namespace {

class WorkspaceLandscape : public dynamics::DeviceLandscape {
public:
    explicit WorkspaceLandscape(Workspace& workspace) : workspace_(workspace) {}

private:
    dynamics::Strides& strides() override { return workspace_.stages().strides.value(); }
    void note_new_positions() override { workspace_.note_new_positions(); }

    Potential compute_forces() override {
        workspace_.compute_forces(domain::Outputs::energies);
        return workspace_.take_potential();
    }

    Workspace& workspace_;
};

}  // namespace

DeviceSimulation::DeviceSimulation(gpu::Device& device, const System& system,
                                   const Settings& settings, const State& start,
                                   const SimulationOptions& options,
                                   const domain::Communicator& ranks)
    : device_(device),
      blueprint_(system, settings, start, options, ranks, device_.info()),
      workspace_(device_, blueprint_, start) {
    if (!options.single_point && !settings.minimises()) stepper_.emplace(workspace_, blueprint_);
}

Stepper& DeviceSimulation::stepper() {
    if (!stepper_) throw std::logic_error("this simulation was not made for dynamics");
    return *stepper_;
}

Potential DeviceSimulation::potential() {
    workspace_.compute_forces(domain::Outputs::energies);
    gpu::Plan plan;
    plan.clear(gpu::Phase::output, workspace_.stages().domain.atoms.forces.all());
    device_.run(plan);
    return workspace_.take_potential();
}

std::vector<Vec3> DeviceSimulation::forces() {
    workspace_.compute_forces(domain::Outputs::forces);
    return collect_forces(workspace_.stages().domain);
}

void DeviceSimulation::constrain_start() {
    gpu::Plan plan;
    workspace_.stages().motion.add_constrain_start(plan);
    device_.run(plan);
    workspace_.settle();
    workspace_.note_new_positions();
}

State DeviceSimulation::state() {
    const dynamics::Needs needs = workspace_.stages().motion.needs(workspace_.step());
    if (needs.completes_velocities) {
        workspace_.compute_forces(needs.outputs);
        gpu::Plan plan;
        workspace_.stages().motion.complete_velocities(plan, workspace_.step());
        device_.run(plan);
    }
    return workspace_.state();
}

std::unique_ptr<Landscape> DeviceSimulation::landscape() {
    return std::make_unique<WorkspaceLandscape>(workspace_);
}

Description DeviceSimulation::describe() const {
    return engine::describe(blueprint_, workspace_.stages(),
                            stepper_ ? &stepper_->profile() : nullptr);
}

std::vector<PhaseTime> DeviceSimulation::phase_times() {
    return stepper_ ? stepper_->profile().phase_times() : std::vector<PhaseTime>{};
}

}  // namespace tessera::engine
