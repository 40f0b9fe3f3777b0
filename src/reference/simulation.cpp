#include "reference/simulation.h"

#include <optional>
#include <utility>

#include "kernels/host_dialect.h"
#include "model/excluded_pairs.h"
#include "model/pull_constraints.h"
#include "reference/coupling.h"
#include "reference/minimiser_backend.h"
#include "support/arithmetic.h"

#include "support/stopwatch.h"

// After the dialect:
#include "kernels/formulas/motion.h"

namespace tessera::reference {
namespace {

KineticEnergy mean_of(const KineticEnergy& first, KineticEnergy second) {
    second.tensor = 0.5 * (first.tensor + second.tensor);
    second.slope = (first.slope + second.slope) / 2;
    for (int group = 0; group < size_of(first.of_group); ++group) {
        second.of_group[group] = (first.of_group[group] + second.of_group[group]) / 2;
    }
    return second;
}

class HostSimulation : public Simulation {
public:
    HostSimulation(const System& system, const Settings& settings, State state, const Forces& extra)
        : system_(system),
          settings_(settings),
          force_field_(system, settings_, extra),
          constraints_(system, settings),
          driving_(system, settings),
          coupling_(system, settings, driving_) {
        force_field_.declare(parameters_);
        coupling_.declare(parameters_);
        if (settings.pull.has_constraints()) pull_constraints_.emplace(system, settings);
        load(std::move(state));
    }

    void set_state(State state) override {
        load(std::move(state));
        if (!settings_.minimises()) check_exclusions();
    }

    void set_parameter(std::string_view name, double value) override {
        parameters_.set(name, value);
        evaluation_.reset();
        state_.parameters = parameters_.values();
        follow_lambdas();
    }

    std::vector<std::string> energy_terms() const override { return force_field_.energy_terms(); }

    Potential potential() override { return sound_evaluation().potential; }
    std::vector<Vec3> forces() override { return sound_evaluation().forces; }

    void constrain_start() override {
        evaluation_.reset();
        last_good_ = state_;
        std::vector<int> failed;
        for (int pass = 0; pass < starting_constraint_rounds; ++pass) {
            std::vector<Vec3> displacements(atom_count());
            failed = constraints_.constrain(state_, 1, displacements, Rates::starting_displacements)
                         .failed;
            drift(1, displacements);
        }
        if (settings_.minimises()) return;
        if (!failed.empty()) blow_up(BlowUp::Cause::constraint_failure, failed);
        if (is_velocity_verlet()) {
            constraints_.project(state_, state_.velocities, Rates::velocities);
        } else {
            constrain(-settings_.time_step, state_.velocities);
        }
        constraints_.hold_frozen(state_.velocities);
        coupling_.couple_velocities({.motion_removal = true}, state_);
        if (pull_constraints_) pull_constraints_->constrain_start(state_);
    }

    void submit(std::int64_t steps) override {
        for (; steps > 0; --steps) take_step(workload_at(settings_, state_.step));
    }

    void advance_measured() override { take_step(workload_at(settings_, state_.step, true)); }

    std::vector<Sample> take_samples() override { return std::exchange(samples_, {}); }

    std::vector<PullRow> take_pull_rows() override { return std::exchange(pull_rows_, {}); }

    State state() override {
        State copy = state_;
        if (!copy.keeps_sites) force_field_.construct_sites(copy.box, copy.positions);
        return copy;
    }

    std::unique_ptr<MinimiserBackend> minimiser_backend() override {
        caches_evaluation_ = false;
        return std::make_unique<HostMinimiserBackend>(force_field_, constraints_, state_);
    }

    int restart_interval() const override { return 1; }

    Description describe() const override {
        Description description = {"reference", "host, double precision"};
        if (settings_.mesh.is_compact()) description.compact_grid = settings_.mesh.grid;
        return description;
    }

    std::vector<PhaseTime> phase_times() override {
        return {{"forces", force_seconds_}, {"update", update_seconds_}};
    }

private:
    int atom_count() const { return size_of(state_.positions); }
    bool is_velocity_verlet() const { return settings_.integrator == Integrator::velocity_verlet; }

    void load(State state) {
        parameters_.reset_to(state.parameters);
        evaluation_.reset();
        state_ = std::move(state);
        state_.box = settings_.slab.bounded(state_.box);
        state_.velocities.resize(state_.positions.size());
        for (int atom = 0; atom < atom_count(); ++atom) {
            if (constraints_.inverse_masses()[atom] == 0) state_.velocities[atom] = {};
        }
        constraints_.hold_frozen(state_.velocities);
        follow_lambdas();
    }

    void follow_lambdas() {
        if (!settings_.free_energy.is_on) return;
        const Lambdas lambdas =
            lambdas_at(with_parameters(free_energy_of(settings_), state_.parameters), state_.step);
        constraints_.follow(lambdas);
        coupling_.follow(lambdas);
    }

    const Evaluation& evaluation() {
        if (!evaluation_ || !caches_evaluation_) {
            const Stopwatch watch;
            evaluation_ = force_field_.compute(state_);
            force_seconds_ += watch.seconds();
        }
        return *evaluation_;
    }

    const Evaluation& sound_evaluation() {
        const Evaluation& result = evaluation();
        if (!result.obstacle.empty()) throw BlowUp(result.obstacle, state());
        return result;
    }

    void take_step(const StepWorkload& workload) {
        const Stopwatch watch;
        const double forces_before = force_seconds_;
        last_good_ = state_;
        const Evaluation& at_start = sound_evaluation();
        for (const auto& [name, values] : at_start.next_states) state_.forces[name] = values;
        if (falls_on(state_.step, settings_.pull.output.row_interval()))
            pull_rows_.push_back({state_.step, at_start.potential.pull});
        if (is_velocity_verlet()) {
            velocity_verlet_step(workload);
        } else {
            leap_frog_step(workload);
        }
        update_seconds_ += watch.seconds() - (force_seconds_ - forces_before);
        check_cutoffs();
    }

    void check_cutoffs() {
        constexpr int exclusion_interval = 10;
        if (!(state_.box.longest_cutoff() >= settings_.longest_cutoff()))
            throw BlowUp(box_too_small(state_.box, settings_), state());
        if (falls_on(state_.step, exclusion_interval)) check_exclusions();
    }

    void check_exclusions() {
        if (!settings_.uses_mesh()) return;
        State now = state();
        const auto pair = most_stretched_exclusion(system_, settings_, now.box, now.positions);
        if (pair && pair->is_beyond_cutoff())
            throw BlowUp(tessera::describe(system_, *pair), std::move(now));
    }

    /// Langevin dynamics is leap-frog with friction and noise in the middle of the drift.
    void leap_frog_step(const StepWorkload& workload) {
        const KineticEnergy before = coupling_.kinetic_energy(state_);
        const Potential at_start = kick_and_drift(settings_.time_step);
        const KineticEnergy kinetic = mean_of(before, coupling_.kinetic_energy(state_));
        const double bath_energy = state_.coupling.bath_energy;
        const std::vector<double> scaling = coupling_.couple_velocities(workload, state_);
        if (workload.sample) record(at_start, kinetic, bath_energy, scaling);
        end_step(workload, at_start, kinetic);
    }

    void velocity_verlet_step(const StepWorkload& workload) {
        const std::vector<double> scaling = coupling_.couple_velocities(workload, state_);
        const KineticEnergy kinetic = coupling_.kinetic_energy(state_);
        const Potential at_start = kick_and_drift(settings_.time_step / 2);
        if (workload.sample) record(at_start, kinetic, state_.coupling.bath_energy, scaling);
        end_step(workload, at_start, kinetic);
        kick(settings_.time_step / 2);
        constraints_.project(state_, state_.velocities, Rates::velocities);
        constraints_.hold_frozen(state_.velocities);
    }

    void end_step(const StepWorkload& workload, const Potential& at_start,
                  const KineticEnergy& kinetic) {
        if (workload.barostat || workload.strain) {
            coupling_.couple_box(workload, kinetic.tensor, at_start.virial, state_);
        }
        if (workload.barostat || workload.strain || settings_.driving.deforms())
            coupling_.limit_box_skew(state_);
        ++state_.step;
        follow_lambdas();
    }

    /// Returns the potential at the old positions, with the constraints' virial and dH/dl.
    Potential kick_and_drift(double kick_time) {
        const double time = settings_.time_step;
        Potential at_start = evaluation().potential;
        kick(kick_time);
        check_velocities();
        const Constraints::Result held = constrain(time, state_.velocities);
        at_start.virial += -0.5 / kick_time * held.impulse_moment;
        at_start.by_lambda.add_constraint_slope(held.impulse_work / kick_time,
                                                settings_.free_energy.states);

        std::vector<Vec3> mean = state_.velocities;
        if (settings_.integrator == Integrator::langevin) {
            const std::vector<Vec3> changes = coupling_.langevin_changes(state_);
            for (int atom = 0; atom < atom_count(); ++atom) mean[atom] += changes[atom] / 2;
            constrain(time, mean);
            for (int atom = 0; atom < atom_count(); ++atom) {
                state_.velocities[atom] = 2 * mean[atom] - state_.velocities[atom];
            }
        }
        constraints_.hold_frozen(state_.velocities);
        constraints_.hold_frozen(mean);
        drift(time, mean);
        if (pull_constraints_) at_start.virial += constrain_pulled();
        driving_.move_box(state_);
        evaluation_.reset();
        return at_start;
    }

    /// Returns the virial.
    Matrix3 constrain_pulled() {
        std::span<PullReading> readings;
        if (falls_on(state_.step, settings_.pull.output.row_interval()))
            readings = pull_rows_.back().readings;
        const auto [virial, failed] =
            pull_constraints_->correct_drift(last_good_, state_, readings);
        if (failed) blow_up(BlowUp::Cause::constraint_failure, {*failed});
        return virial;
    }

    void kick(double time) {
        const std::vector<Vec3>& on_atoms = evaluation().forces;
        for (int atom = 0; atom < atom_count(); ++atom) {
            state_.velocities[atom] += time * constraints_.inverse_masses()[atom] * on_atoms[atom];
        }
        driving_.accelerate(time, state_);
        constraints_.hold_frozen(state_.velocities);
    }

    void drift(double time, const std::vector<Vec3>& rates) {
        for (int atom = 0; atom < atom_count(); ++atom)
            state_.positions[atom] += time * rates[atom];
    }

    Constraints::Result constrain(double time, std::vector<Vec3>& rates) const {
        Constraints::Result result = constraints_.constrain(state_, time, rates, Rates::velocities);
        if (!result.failed.empty()) blow_up(BlowUp::Cause::constraint_failure, result.failed);
        return result;
    }

    void check_velocities() const {
        int fastest = 0;
        double furthest = 0;
        for (int atom = 0; atom < atom_count(); ++atom) {
            const double distance = settings_.time_step * length(state_.velocities[atom]);
            if (!std::isfinite(distance)) blow_up(BlowUp::Cause::not_finite, {atom});
            if (distance > furthest) fastest = atom;
            furthest = std::max(furthest, distance);
        }
        if (furthest > RUNAWAY_DISTANCE) blow_up(BlowUp::Cause::runaway_atom, {fastest});
    }

    [[noreturn]] void blow_up(BlowUp::Cause cause, const std::vector<int>& atoms) const {
        State before = last_good_;
        force_field_.construct_sites(before.box, before.positions);
        throw BlowUp(cause, state_.step, atoms, std::move(before));
    }

    void record(Potential at_start, const KineticEnergy& kinetic, double bath_energy,
                const std::vector<double>& scaling) {
        if (!std::isfinite(at_start.energies.potential() + trace(at_start.virial)))
            blow_up(BlowUp::Cause::not_finite, {});
        at_start.constraint_errors = constraints_.squared_errors(state_, settings_.time_step);
        at_start.by_lambda.add_linear(LambdaPart::mass, kinetic.slope,
                                      settings_.free_energy.states);
        const CouplingState& memory = state_.coupling;
        samples_.push_back({state_.step, last_good_.box, std::move(at_start), kinetic.tensor,
                            kinetic.of_group, bath_energy, scaling, memory.chain_positions,
                            memory.chain_velocities, memory.box_velocity,
                            kinetic.cosine_amplitude});
    }

    const System& system_;
    Settings settings_;
    ForceField force_field_;
    Constraints constraints_;
    std::optional<PullConstraints> pull_constraints_;
    Driving driving_;
    Coupling coupling_;
    Parameters parameters_;
    State state_, last_good_;
    std::optional<Evaluation> evaluation_;  // at the present positions
    bool caches_evaluation_ = true;         // not once a minimiser backend moves them
    std::vector<Sample> samples_;
    std::vector<PullRow> pull_rows_;
    double force_seconds_ = 0, update_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const Forces& extra) {
    return std::make_unique<HostSimulation>(system, settings, std::move(state), extra);
}

}  // namespace tessera::reference
