#include "dynamics/motion.h"

#include <algorithm>

#include "gpu/shapes.h"

namespace tessera::dynamics {

using gpu::Phase;

Motion::Motion(domain::Domain& domain, const System& system, const Settings& settings,
               const State& start, bool carries_sites)
    : domain_(domain),
      settings_(settings),
      carries_sites_(carries_sites),
      driving_(domain, system, settings),
      perturbation_(domain, system, settings),
      constraints_(domain, system, settings, driving_, perturbation_, carries_sites),
      coupling_(domain, system, settings, driving_, perturbation_),
      scratch_(domain.device, constraints_.groups.empty() ? 0 : domain.atoms.slots),
      waters_(compile_waters()),
      plain_(compile(false)),
      with_virial_(constraints_.groups.empty() ? plain_ : compile(true)) {
    restart_from(start);
}

std::shared_ptr<gpu::Program> Motion::compile_waters() const {
    const bool is_plain = settings_.integrator != Integrator::langevin && !carries_sites_ &&
                          !driving_.acts_on_atoms();
    if (runs_gpu_shapes(domain_.device.capabilities()) || !is_plain || water_blocks() == 0)
        return nullptr;
    return domain_.device.compile("dynamics/cpu/waters.cl", domain_.constants());
}

int Motion::water_blocks() const {
    const GroupList& groups = constraints_.groups;
    return (groups.start_of(LIST_OF_WATERS + 1) - groups.start_of(LIST_OF_WATERS)) / LIST_ALIGNMENT;
}

std::shared_ptr<gpu::Program> Motion::compile(bool with_virial) const {
    const DrivingSettings& driving = settings_.driving;
    const bool anneals = std::ranges::any_of(settings_.thermostat.baths, [](const HeatBath& bath) {
        return bath.annealing != Annealing::none;
    });
    return domain_.device.compile("dynamics/update.cl",
                                  domain_.constants()
                                      .include(driving_.constants())
                                      .include(perturbation_.constants())
                                      .set("ACCELERATES_GROUPS", !driving.accelerations.empty())
                                      .set("HAS_COSINE", driving.cosine_acceleration != 0)
                                      .set("SCALES_ATOMS", driving.scales_atoms)
                                      .set("LANGEVIN", settings_.integrator == Integrator::langevin)
                                      .set("HAS_CONSTRAINTS", !constraints_.groups.empty())
                                      .set("ANNEALS", anneals)
                                      .set("CARRIES_SITES", carries_sites_)
                                      .set("LEAVES_WATERS", waters_ != nullptr)
                                      .set("WITH_VIRIAL", with_virial));
}

void Motion::restart_from(const State& state) {
    velocity_sync_step_ = state.step;
    coupling_.restart_from(state);
}

StepWorkload Motion::workload_of(std::int64_t step, bool measured) const {
    StepWorkload workload = workload_at(settings_, step, measured);
    workload.completes_velocities = is_velocity_verlet() && step != velocity_sync_step_;
    return workload;
}

void Motion::add_before_sort(gpu::Plan& plan) const {
    const BarostatSettings& barostat = settings_.barostat;
    const bool reshapes =
        barostat.method != Barostat::none && barostat.coupling == BoxCoupling::anisotropic;
    if (reshapes || settings_.driving.deforms()) coupling_.add_limit_skew(plan);
}

void Motion::add_after_sort(gpu::Plan& plan) const {
    constraints_.groups.add_after_sort(plan);
}

void Motion::add_step(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    const bool pressure = workload.needs_pressure();
    if (is_velocity_verlet()) {
        if (workload.completes_velocities) add_half_kick(plan);
        add_couple_velocities(plan, workload, step_offset);
        if (pressure) coupling_.add_measure(plan, 1, {});
        add_update(plan, workload, settings_.time_step / 2, step_offset);
        if (pressure || workload.strain) {
            coupling_.add_couple(plan,
                                 {.sample = workload.sample,
                                  .barostat = workload.barostat,
                                  .strain = workload.strain},
                                 step_offset);
        }
        return;
    }
    // The kinetic energy of a leap-frog step is the mean of those before and after it.
    if (pressure) coupling_.add_measure(plan, 0.5, {});
    add_update(plan, workload, settings_.time_step, step_offset);
    const bool measures = pressure || workload.changes_velocities();
    if (measures) coupling_.add_measure(plan, pressure ? 0.5 : 0, workload);
    if (measures || workload.strain) coupling_.add_couple(plan, workload, step_offset);
}

void Motion::add_couple_velocities(gpu::Plan& plan, StepWorkload workload, int step_offset) const {
    if (!workload.changes_velocities()) return;
    workload.sample = workload.barostat = workload.strain = false;
    coupling_.add_measure(plan, 0, workload);
    coupling_.add_couple(plan, workload, step_offset);
}

void Motion::add_update(gpu::Plan& plan, const StepWorkload& workload, double kick_time,
                        int step_offset) const {
    const bool with_virial = workload.needs_pressure();
    const GroupList& groups = constraints_.groups;
    const int count = groups.empty() ? domain_.atoms.owned_slots : groups.size();
    domain_.launch(plan, Phase::update, (with_virial ? with_virial_ : plain_)->kernel("update"),
                   count,
                   {{"entries", groups.entries()},
                    {"lengths", groups.lengths()},
                    {"length_changes", groups.length_changes()},
                    {"masses", perturbation_.masses()},
                    {"lambda_ahead", perturbation_.lambda_after(settings_.time_step)},
                    {"coupling", coupling_.parameters()},
                    {"annealing", coupling_.annealing()},
                    {"driving", driving_.parameters()},
                    {"count", count},
                    {"time_step", static_cast<float>(settings_.time_step)},
                    {"kick_time", static_cast<float>(kick_time)},
                    {"step_offset", step_offset}});
    if (waters_) {
        domain_.launch(plan, Phase::update, waters_->kernel("update_waters"), water_blocks(),
                       {{"entries", groups.entries()},
                        {"lengths", groups.lengths()},
                        {"with_virial", int{with_virial}},
                        {"first", groups.start_of(LIST_OF_WATERS)},
                        {"time_step", static_cast<float>(settings_.time_step)},
                        {"kick_time", static_cast<float>(kick_time)},
                        {"step_offset", step_offset}});
    }
    if (!constraints_.lincs.empty()) {
        add_coupled_update(plan, with_virial ? -0.5 / kick_time : 0, workload.sample, step_offset);
    }
    if (add_after_drift) add_after_drift(plan, workload, step_offset);
    driving_.add_move_box(plan, step_offset);
    if (workload.sample) groups.add_measure(plan, domain_.atoms.velocities, 0, settings_.time_step);
}

void Motion::add_coupled_update(gpu::Plan& plan, double virial_factor, bool measures,
                                int step_offset) const {
    const GroupList& groups = constraints_.groups;
    const int first = groups.start_of(LIST_OF_COUPLED_ATOMS);
    const double time = settings_.time_step;
    const bool is_langevin = settings_.integrator == Integrator::langevin;
    const bool lincs_drifts =
        constraints_.lincs.can_drift() && !is_langevin && !settings_.driving.deforms();
    constraints_.lincs.add_constrain(plan, {.rates = domain_.atoms.velocities,
                                            .status = domain_.status,
                                            .time = time,
                                            .step_offset = step_offset,
                                            .virial_factor = virial_factor,
                                            .measures = measures && !is_langevin,
                                            .are_velocities = true,
                                            .holds_frozen = !is_langevin,
                                            .drifts = lincs_drifts});
    if (lincs_drifts) return;
    if (is_langevin) {
        domain_.launch(plan, Phase::update, plain_->kernel("langevin_coupled"),
                       groups.size() - first,
                       {{"entries", groups.entries()},
                        {"means", scratch_},
                        {"coupling", coupling_.parameters()},
                        {"annealing", coupling_.annealing()},
                        {"first", first},
                        {"time_step", static_cast<float>(time)},
                        {"step_offset", step_offset}});
        constraints_.lincs.add_constrain(plan, {.rates = scratch_,
                                                .status = domain_.status,
                                                .time = time,
                                                .step_offset = step_offset,
                                                .measures = measures,
                                                .are_velocities = true});
    }
    domain_.launch(plan, Phase::update, plain_->kernel("drift_coupled"), groups.size() - first,
                   {{"entries", groups.entries()},
                    {"means", scratch_},
                    {"driving", driving_.parameters()},
                    {"first", first},
                    {"time_step", static_cast<float>(time)}});
}

void Motion::add_half_kick(gpu::Plan& plan) const {
    const domain::LocalAtoms& atoms = domain_.atoms;
    domain_.launch(plan, Phase::update, plain_->kernel("kick"), atoms.owned_slots,
                   {{"masses", perturbation_.masses()},
                    {"driving", driving_.parameters()},
                    {"kick_time", static_cast<float>(settings_.time_step / 2)}});
    constraints_.add_constrain(
        plan, {.rates = atoms.velocities, .status = domain_.status, .are_velocities = true});
}

void Motion::complete_velocities(gpu::Plan& plan, std::int64_t step) {
    add_half_kick(plan);
    plan.clear(Phase::update, domain_.atoms.forces.all());
    domain_.potential_sums.add_clear(plan);
    velocity_sync_step_ = step;
}

void Motion::add_constrain_start(gpu::Plan& plan) const {
    if (perturbation_.changes_masses()) {
        domain_.launch(plan, Phase::update, plain_->kernel("weigh"), domain_.atoms.owned_slots,
                       {{"masses", perturbation_.masses()}});
    }
    for (int pass = 1; pass <= starting_constraint_rounds && !constraints_.groups.empty(); ++pass) {
        add_constrain_positions(plan, pass == starting_constraint_rounds);
    }
    if (settings_.minimises()) return;
    // Leap-frog's velocities are those that led here from a step earlier.
    const double time = is_velocity_verlet() ? 0 : -settings_.time_step;
    constraints_.add_constrain(plan, {.rates = domain_.atoms.velocities,
                                      .status = domain_.status,
                                      .time = time,
                                      .are_velocities = true});
    add_couple_velocities(plan, {.motion_removal = workload_at(settings_, 0).motion_removal}, 0);
}

void Motion::add_constrain_positions(gpu::Plan& plan, bool is_last_round) const {
    const domain::LocalAtoms& atoms = domain_.atoms;
    domain_.launch(plan, Phase::update, plain_->kernel("begin_displacements"), atoms.owned_slots,
                   {{"displacements", scratch_}, {"equal_masses", settings_.minimises() ? 1 : 0}});
    // A minimiser starts from whatever could be constrained.
    const bool must_hold = is_last_round && !settings_.minimises();
    constraints_.add_constrain(plan, {.rates = scratch_,
                                      .status = domain_.status,
                                      .time = 1,
                                      .must_hold = must_hold,
                                      .frozen_share = starting_share_of_frozen,
                                      .holds_frozen = false});
    domain_.launch(plan, Phase::update, plain_->kernel("displace"), atoms.owned_slots,
                   {{"displacements", scratch_}});
    domain_.halo->add_share_positions(plan);
}

}  // namespace tessera::dynamics
