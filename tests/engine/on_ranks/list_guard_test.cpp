// Pair lists in systems that leave the conditions of their start. The reference backend, which
// finds every pair at every step, says what the lists have missed.
#include <gmock/gmock.h>

#include "engine/device_simulation.h"
#include "engine/on_ranks/on_ranks.h"
#include "model/thermodynamics.h"
#include "model/units.h"
#include "reference/force_field.h"
#include "reference/simulation.h"
#include "testing/fluids.h"

namespace tessera::testing {
namespace {

using engine::DeviceSimulation;

constexpr double sigma = 0.34, epsilon = 1;

/// Argon at rest on a face-centred lattice of so many cells, whose two kinds have opposite charges.
Fluid make_argon(std::array<int, 3> cells, double cell, double charge = 0) {
    Fluid argon;
    const int half = 2 * cells[0] * cells[1] * cells[2];
    for (const double sign : {1, -1}) {
        argon.system.molecule_types.push_back(
            {.name = "AR", .atoms = {{"AR", "AR", 1, 0, sign * charge, 40}}, .exclusions = {{}}});
    }
    argon.system.blocks = {{0, half}, {1, half}};
    argon.system.lennard_jones = {
        1, {{4 * epsilon * std::pow(sigma, 6), 4 * epsilon * std::pow(sigma, 12)}}};
    argon.state.box = Box::rectangular(cell * cells[0], cell * cells[1], cell * cells[2]);
    for (const Vec3 site : {Vec3{}, Vec3{0.5, 0.5, 0}, Vec3{0.5, 0, 0.5}, Vec3{0, 0.5, 0.5}}) {
        for (int index = 0; index < half / 2; ++index) {
            const auto [rest, x] = std::div(index, cells[0]);
            const auto [z, y] = std::div(rest, cells[1]);
            argon.state.positions.push_back(cell * (site + Vec3{x + 0.25, y + 0.25, z + 0.25}));
        }
    }
    argon.state.velocities.resize(argon.state.positions.size());
    argon.settings.time_step = 0.005;
    argon.settings.coulomb.method = Electrostatics::reaction_field;
    argon.settings.motion_removal = MotionRemoval::none;
    argon.settings.output.measure_interval = 0;
    return argon;
}

void warm(Fluid& fluid, double temperature) {
    generate_velocities(fluid.system, temperature, 7, fluid.state);
}

Fluid projectile_and_slab() {
    Fluid slab = make_argon({6, 6, 4}, 0.53);
    slab.settings.time_step = 0.002;
    slab.state.box.c.z = 9;
    warm(slab, 1);
    slab.state.positions[0] = {1.5, 1.6, 6};
    slab.state.velocities[0] = {0.2, 0.1, -6};
    return slab;
}

/// Returns the conditions at the end.
ListConditions expect_contract(const Fluid& fluid, int steps) {
    const Settings& settings = fluid.settings;
    DeviceSimulation simulation(*device, fluid.system, settings, fluid.state, {}, world());
    reference::ForceField exact(fluid.system, settings);
    double worst_energy = 0, worst_pressure = 0;
    for (int step = 0; step < steps;) {
        // To the last step of an inner list, some 10 steps on.
        const int interval = simulation.setup().schedule.prune_interval;
        const int next = round_up(step + 10, interval) - 1;
        simulation.advance(next - step);
        step = next;
        const Potential listed = simulation.potential();
        const State state = simulation.state();
        if (!world().is_root()) continue;

        const Potential all = exact.compute(state).potential;
        const double lifetime = simulation.setup().schedule.prune_interval * settings.time_step;
        const double allowed =
            settings.pair_list.drift_tolerance * fluid.system.atom_count() * lifetime;
        double rounding = 0;
        for (const auto& [term, energy] : all.energies.values) rounding += 2e-6 * std::abs(energy);
        const double missed = std::abs(listed.energies.potential() - all.energies.potential());
        worst_energy = std::max(worst_energy, (missed - rounding) / allowed);
        worst_pressure =
            std::max(worst_pressure, std::abs(trace(listed.virial - all.virial)) * 2 /
                                         (3 * state.box.volume()) * units::bar_per_energy_density);
    }
    EXPECT_LT(worst_energy, 1);
    EXPECT_LT(worst_pressure, settings.pair_list.pressure_tolerance);
    return simulation.setup().conditions;
}

TEST(ListGuard, HoldsThroughAProjectilesImpact) {
    EXPECT_GT(expect_contract(projectile_and_slab(), 700).chosen_at, 300);
}

TEST(ListGuard, HoldsWhileAStrainedCrystalHeatsItself) {
    Fluid crystal = make_argon({5, 5, 7}, 0.54);
    warm(crystal, 0.01);
    for (int atom = 0; atom < crystal.system.atom_count(); atom += 4)
        crystal.state.positions[atom] += 0.085 * Vec3{1, 1, std::sin(atom)};
    EXPECT_GT(expect_contract(crystal, 400).temperature, 600);
}

TEST(ListGuard, FollowsAnnealingUpAndDown) {
    Fluid crystal = make_argon({5, 5, 7}, 0.56);
    warm(crystal, 0.01);
    crystal.settings.thermostat = {
        .method = Thermostat::v_rescale,
        .interval = 1,
        .baths = {{0, 0.02, Annealing::single, {0, 2, 3}, {0, 600, 20}}}};
    EXPECT_LT(expect_contract(crystal, 900).temperature, 60);
}

TEST(ListGuard, HoldsWhileAFieldDrivesIonsPastEachOther) {
    Fluid salt = make_argon({5, 5, 7}, 0.8, 0.2);
    warm(salt, 50);
    salt.settings.electric_field[0].amplitude = 4;
    EXPECT_GT(expect_contract(salt, 400).temperature, 500);
}

TEST(ListGuard, HoldsWhileAGasIsCompressedToALiquid) {
    Fluid gas = make_argon({6, 6, 6}, 2);
    warm(gas, 120);
    gas.settings.thermostat = {
        .method = Thermostat::v_rescale, .interval = 1, .baths = {{120, 0.05}}};
    gas.settings.barostat = {.method = Barostat::berendsen, .interval = 1, .coupling_time = 0.5};
    for (int axis = 0; axis < 3; ++axis) {
        gas.settings.barostat.pressure[axis][axis] = 2000;
        gas.settings.barostat.compressibility[axis][axis] = 4e-4;
    }
    EXPECT_GT(expect_contract(gas, 700).density, 18);
}

TEST(ListGuard, ADeterministicRunRepeatsFromAnyRestartStepAndInAnyBatches) {
    const Fluid slab = projectile_and_slab();
    const auto start = [&](const State& state) {
        return std::make_unique<DeviceSimulation>(*device, slab.system, slab.settings, state,
                                                  engine::SimulationOptions{.deterministic = true},
                                                  world());
    };
    const auto whole = start(slab.state), in_parts = start(slab.state);
    whole->advance(600);
    for (int step = 0; step < 600; step += 25) {
        in_parts->advance(3);
        in_parts->advance(22);
        if (step + 25 == 600 || !falls_on(step + 25, in_parts->restart_interval())) continue;
        State reached = in_parts->state();
        in_parts->set_state(slab.state);  // forgets all but what the state holds
        in_parts->set_state(reached);
    }
    const State expected = whole->state(), found = in_parts->state();
    EXPECT_GT(expected.lists.chosen_at, 300);
    EXPECT_TRUE(found.lists == expected.lists);
    EXPECT_TRUE(found.positions == expected.positions);
}

/// On the device and on the reference.
void expect_obstacle(const Fluid& fluid, const std::string& words) {
    DeviceSimulation on_device(*device, fluid.system, fluid.settings, fluid.state, {}, world());
    const auto on_host = reference::make_simulation(fluid.system, fluid.settings, fluid.state);
    for (Simulation* simulation : {static_cast<Simulation*>(&on_device), on_host.get()}) {
        try {
            simulation->advance(2000);
            ADD_FAILURE() << "the run went on";
        } catch (const BlowUp& end) {
            if (!world().is_root()) continue;
            EXPECT_THAT(end.what(), ::testing::HasSubstr(words));
            EXPECT_EQ(size_of(end.last_good.velocities), fluid.system.atom_count());
            EXPECT_GT(end.last_good.step, 0);
        }
    }
}

TEST(Obstacles, ABoxThatShrinksTooFarLeavesTheWholeState) {
    Fluid gas = make_argon({1, 1, 4}, 2.4);
    gas.settings.barostat = {.method = Barostat::berendsen, .interval = 1};
    for (int axis = 0; axis < 3; ++axis) {
        gas.settings.barostat.pressure[axis][axis] = 1000;
        gas.settings.barostat.compressibility[axis][axis] = 1e-3;
    }
    expect_obstacle(gas, "too small for a cut-off of 1 nm");
}

TEST(Obstacles, ExcludedChargesThatPartAreNamed) {
    Fluid pairs = make_argon({1, 1, 2}, 4, 0.1);
    MoleculeType& type = pairs.system.molecule_types[0];
    type.atoms.push_back(pairs.system.molecule_types[1].atoms[0]);
    type.exclusions = {{1}, {0}};
    pairs.system.blocks = {{0, 4}};
    for (int atom = 1; atom < 8; atom += 2)
        pairs.state.positions[atom] = pairs.state.positions[atom - 1] + Vec3{0, 0, 0.6};
    pairs.state.velocities[3].z = 0.5;
    pairs.settings.coulomb.method = Electrostatics::pme;
    pairs.settings.mesh.grid = {25, 25, 25};
    expect_obstacle(pairs, "atoms 3 (AR) and 4 (AR)");
}

TEST(Obstacles, CoincidentAtomsBlowUpOnTheReferenceToo) {
    Fluid argon = make_argon({4, 4, 4}, 0.6);
    argon.state.positions[9] = argon.state.positions[5];
    try {
        reference::make_simulation(argon.system, argon.settings, argon.state)->advance(1);
        FAIL() << "the run went on";
    } catch (const BlowUp& blow_up) {
        EXPECT_EQ(blow_up.cause, BlowUp::Cause::not_finite);
        EXPECT_THAT(blow_up.atoms, ::testing::ElementsAre(5));
    }
}

}  // namespace
}  // namespace tessera::testing
