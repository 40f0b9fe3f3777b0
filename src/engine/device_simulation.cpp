#include "engine/device_simulation.h"

#include "domain/transfer.h"
#include "engine/description.h"
#include "model/pull_constraints.h"

namespace tessera::engine {
namespace {

class ContextMinimiserBackend : public dynamics::DeviceMinimiserBackend {
public:
    explicit ContextMinimiserBackend(StepContext& context) : context_(context) {}

private:
    dynamics::MinimiserKernels& minimiser() override { return context_.stages().minimiser.value(); }
    void note_new_positions() override { context_.note_new_positions(); }

    Potential compute_forces() override {
        context_.compute_forces(forces_and_energies);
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
    if (!setup_.is_unbuffered) stepper_.emplace(context_, setup_);
}

Stepper& DeviceSimulation::stepper() {
    if (!stepper_) throw std::logic_error("this simulation was not made for dynamics");
    return *stepper_;
}

void DeviceSimulation::wait() {
    if (stepper_) stepper_->wait();
}

StepContext& DeviceSimulation::context() {
    wait();
    return context_;
}

void DeviceSimulation::advance_measured() {
    stepper().submit(1, true);
    wait();
}

Potential DeviceSimulation::potential() {
    context().compute_forces(forces_and_energies);
    gpu::Plan plan;
    plan.clear(gpu::Phase::output, context_.stages().domain.atoms.forces.all());
    device_.run(plan);
    return context_.take_potential();
}

std::vector<Vec3> DeviceSimulation::forces() {
    context().compute_forces(forces_only);
    return collect_forces(context_.stages().domain);
}

void DeviceSimulation::constrain_start() {
    gpu::Plan plan;
    context().stages().motion.add_constrain_start(plan);
    device_.run(plan);
    context_.synchronise();
    context_.note_new_positions();
    if (!setup_.settings.pull.has_constraints()) return;
    State start = state();
    if (setup_.ranks.is_root())
        PullConstraints(setup_.system, setup_.settings).constrain_start(start);
    set_state(std::move(start));
}

/// Velocity Verlet's last half kick needs the forces of the present step.
void DeviceSimulation::complete_velocities() {
    const StepWorkload workload = context_.stages().motion.workload_of(context_.step());
    if (!workload.completes_velocities) return;
    context_.compute_forces(workload);
    gpu::Plan plan;
    context_.stages().motion.complete_velocities(plan, context_.step());
    device_.run(plan);
}

State DeviceSimulation::state() {
    return frame(true)();
}

PendingState DeviceSimulation::frame(bool needs_velocities) {
    wait();
    complete_velocities();
    if (setup_.has_several_ranks() || setup_.settings.driving.has_flow())
        return as_pending(context_.state());
    return snapshots_.take(context_.stages().domain, context_.state_without_atoms(),
                           needs_velocities);
}

void DeviceSimulation::set_state(State state) {
    state.box = setup_.settings.slab.bounded(state.box);
    if (!stepper_ && !setup_.has_several_ranks() && state.velocities.empty()) {
        state.positions.resize(setup_.system.atom_count());
        context_.move_atoms(state);
        return;
    }
    for (std::vector<Vec3>* by_atom : {&state.positions, &state.velocities}) {
        by_atom->resize(setup_.system.atom_count());
        setup_.ranks.broadcast(std::as_writable_bytes(std::span(*by_atom)));
    }
    context().restart(state);
}

void DeviceSimulation::set_parameter(std::string_view name, double value) {
    context().set_parameter(name, value);
}

std::unique_ptr<MinimiserBackend> DeviceSimulation::minimiser_backend() {
    return std::make_unique<ContextMinimiserBackend>(context_);
}

int DeviceSimulation::common_restart_interval() const {
    return setup_.follows_system() ? search::longest_search_interval : restart_interval();
}

Description DeviceSimulation::describe() const {
    return engine::describe(setup_, context_.stages(), stepper_ ? &stepper_->profile() : nullptr);
}

std::vector<PhaseTime> DeviceSimulation::phase_times() {
    return stepper_ ? stepper_->profile().phase_times() : std::vector<PhaseTime>{};
}

}  // namespace tessera::engine
