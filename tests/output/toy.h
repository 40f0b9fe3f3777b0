#pragma once

#include <functional>
#include <utility>

#include "model/parameters.h"
#include "model/settings.h"
#include "model/simulation.h"
#include "model/stepping.h"
#include "model/system.h"

namespace tessera::testing {

/// A chain of six beads in two residues, then ten waters.
inline System toy_system() {
    MoleculeType chain{.name = "chain"};
    for (int bead = 0; bead < 6; ++bead) {
        chain.atoms.push_back({"C" + std::to_string(bead + 1), "BEA", 7 + bead / 3, 0, 0, 12});
        if (bead > 0)
            chain.terms.push_back({TermKind::harmonic_bond, {bead - 1, bead}, {0.15, 1000}});
    }
    chain.exclusions.resize(6);
    MoleculeType water{.name = "SOL", .settles = {{0, 0.1, 0.16}}};
    water.atoms = {
        {"OW", "SOL", 1, 1, 0, 16}, {"HW1", "SOL", 1, 0, 0, 1}, {"HW2", "SOL", 1, 0, 0, 1}};
    water.exclusions = {{1, 2}, {0, 2}, {0, 1}};
    return {.title = "toy",
            .molecule_types = {chain, water},
            .blocks = {{0, 1}, {1, 10}},
            .lennard_jones = {2, {{}, {}, {}, {2.6e-3, 2.6e-6}}},
            .thermostat_groups = {{"System"}}};
}

/// Whole molecules in a triclinic box; the chain crosses a face.
inline State toy_state() {
    State state{.box = {{3, 0, 0}, {1, 3, 0}, {-1, 1, 3}}};
    for (int bead = 0; bead < 6; ++bead) state.positions.push_back({1, 1, 2.5 + 0.15 * bead});
    for (int water = 0; water < 10; ++water) {
        for (const Vec3 offset : {Vec3{}, Vec3{0.06, 0.08, 0}, Vec3{0.06, -0.08, 0}}) {
            state.positions.push_back(Vec3{0.1 + 0.28 * water, 0.2 + 0.25 * water, 0.5} + offset);
        }
    }
    for (const Vec3& position : state.positions)
        state.velocities.push_back(0.1 * cross(position, {1, -1, 1}));
    return state;
}

/// Cheap dynamics with a device's habits: its forces depend on where the atoms were at the last
/// "search", which happens when it is made and at every restart step.
class ToySimulation : public Simulation {
public:
    static constexpr int search_interval = 8;

    ToySimulation(const Settings& settings, State state,
                  std::function<void(const State&)> before_step = {})
        : settings_(settings),
          state_(std::move(state)),
          searched_(state_.positions),
          before_step_(std::move(before_step)) {
        state_.velocities.resize(state_.positions.size());
    }

    Potential potential() override {
        Potential result;
        for (const Vec3& force : forces()) {
            result.energies["Bond"] += dot(force, force);
            result.virial += outer(force, force);
        }
        return result;
    }

    std::vector<Vec3> forces() override {
        std::vector<Vec3> result;
        for (const Vec3& position : searched_)
            result.push_back({std::sin(9 * position.y), std::sin(9 * position.z), 1});
        return result;
    }

    void constrain_start() override { state_.velocities[0] = {}; }

    void submit(std::int64_t steps) override {
        for (; steps > 0; --steps) step(workload_at(settings_, state_.step).sample);
    }

    void advance_measured() override { step(true); }
    std::vector<Sample> take_samples() override { return std::exchange(samples_, {}); }
    State state() override { return state_; }
    void set_state(State state) override { *this = {settings_, std::move(state), before_step_}; }
    void set_parameter(std::string_view name, double) override { Parameters().set(name, 0); }
    std::vector<std::string> energy_terms() const override {
        return {"Bond", "LJ (SR)", "Coulomb (SR)"};
    }
    int restart_interval() const override { return search_interval; }
    Description describe() const override {
        return {"toy", "a <b>toy</b>", {{"search interval", "8"}}};
    }
    std::vector<PhaseTime> phase_times() override { return {{"pairs", 0.001}}; }

    /// The conserved energy rises at this rate, in kJ/mol/ps.
    static constexpr double heating = 18;

private:
    void step(bool measured) {
        if (before_step_) before_step_(state_);
        if (measured) measure();
        const std::vector<Vec3> pushes = forces();
        for (std::size_t atom = 0; atom < pushes.size(); ++atom) {
            state_.velocities[atom] += settings_.time_step * pushes[atom];
            state_.positions[atom] += settings_.time_step * state_.velocities[atom];
        }
        state_.coupling.bath_energy += heating * settings_.time_step;
        if (falls_on(++state_.step, search_interval)) searched_ = state_.positions;
    }

    void measure() {
        Sample sample{.step = state_.step, .box = state_.box, .potential = potential()};
        for (const Vec3& velocity : state_.velocities) sample.kinetic += outer(velocity, velocity);
        sample.group_kinetic = {trace(sample.kinetic)};
        sample.bath_energy = state_.coupling.bath_energy - trace(sample.kinetic) -
                             sample.potential.energies.potential();
        samples_.push_back(sample);
    }

    Settings settings_;
    State state_;
    std::vector<Vec3> searched_;
    std::function<void(const State&)> before_step_;
    std::vector<Sample> samples_;
};

}  // namespace tessera::testing
