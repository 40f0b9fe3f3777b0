#include "engine/device_simulation.h"

#include "domain/transfer.h"
#include "engine/description.h"

namespace tessera::engine {
namespace {

class ContextMinimiserBackend : public dynamics::DeviceMinimiserBackend {
public:
    explicit ContextMinimiserBackend(StepContext& context) : context_(context) {}

private:
    dynamics::MinimiserKernels& minimiser() override { return context_.stages().minimiser.value(); }
    void note_new_positions() override { context_.note_new_positions(); }

    Potential compute_forces() override {
        context_.compute_forces(domain::Outputs::energies);
        return context_.take_potential();
    }

    StepContext& context_;
};

}  // namespace

DeviceSimulation::DeviceSimulation(gpu::Device& device, const System& system,
                                   const Settings& settings, const State& start,
                                   const SimulationOptions& options, const mpi::Communicator& ranks)
    : device_(device),
      setup_(system, settings, start, options, ranks, device_.info()),
      context_(device_, setup_, start) {
    if (!options.single_point && !settings.minimises()) stepper_.emplace(context_, setup_);
}

Stepper& DeviceSimulation::stepper() {
    if (!stepper_) throw std::logic_error("this simulation was not made for dynamics");
    return *stepper_;
}

Potential DeviceSimulation::potential() {
    context_.compute_forces(domain::Outputs::energies);
    gpu::Plan plan;
    plan.clear(gpu::Phase::output, context_.stages().domain.atoms.forces.all());
    device_.run(plan);
    return context_.take_potential();
}

std::vector<Vec3> DeviceSimulation::forces() {
    context_.compute_forces(domain::Outputs::forces);
    return collect_forces(context_.stages().domain);
}

void DeviceSimulation::constrain_start() {
    gpu::Plan plan;
    context_.stages().motion.add_constrain_start(plan);
    device_.run(plan);
    context_.synchronise();
    context_.note_new_positions();
}

State DeviceSimulation::state() {
    const dynamics::Needs needs = context_.stages().motion.needs(context_.step());
    if (needs.completes_velocities) {
        context_.compute_forces(needs.outputs);
        gpu::Plan plan;
        context_.stages().motion.complete_velocities(plan, context_.step());
        device_.run(plan);
    }
    return context_.state();
}

std::unique_ptr<MinimiserBackend> DeviceSimulation::minimiser_backend() {
    return std::make_unique<ContextMinimiserBackend>(context_);
}

Description DeviceSimulation::describe() const {
    return engine::describe(setup_, context_.stages(), stepper_ ? &stepper_->profile() : nullptr);
}

std::vector<PhaseTime> DeviceSimulation::phase_times() {
    return stepper_ ? stepper_->profile().phase_times() : std::vector<PhaseTime>{};
}

}  // namespace tessera::engine
