// Frozen atoms, accelerations, a deforming box and surface tension.
#include "model/driving.h"

#include "dynamics/minimiser.h"
#include "dynamics/rig.h"
#include "dynamics/systems.h"
#include "model/thermodynamics.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

/// Two atoms in seven, so that each kind of constrained molecule has some at each of its places.
Fluid frozen_mixture(const std::vector<std::uint8_t>& axes_in_turn) {
    Fluid fluid = make_mixture();
    std::vector<std::uint8_t>& frozen = fluid.system.frozen_axes;
    frozen.resize(fluid.state.positions.size());
    for (int turn = 0; 7 * turn / 2 < size_of(frozen); ++turn)
        frozen[7 * turn / 2] = axes_in_turn[turn % axes_in_turn.size()];
    std::fill_n(frozen.begin() + 30, 4, 0b111);  // a whole water
    frozen[3] = 0;  // LINCS does not converge on a triangle between two frozen atoms
    return fluid;
}

Fluid coupled(Fluid fluid) {
    fluid.settings.motion_removal = MotionRemoval::linear;
    fluid.settings.motion_removal_interval = 6;
    heat(fluid, Thermostat::v_rescale, 0.2, 3);
    return fluid;
}

class DeviceDriving : public BackendTest {};
ON_BACKENDS(DeviceDriving, Target::cpu, Target::opencl_gpu, Target::cuda);

TEST_P(DeviceDriving, FrozenAndAcceleratedAtomsFollowTheReference) {
    Fluid fluid = coupled(frozen_mixture({0b111, 0b100, 0b111, 0b011}));
    fluid.system.acceleration_groups = fluid.system.thermostat_groups;
    fluid.settings.driving.accelerations = {{3, 0, -2}, {0, 5, 1}};
    press(fluid, Barostat::berendsen, BoxCoupling::surface_tension, 1, 6);
    expect_to_follow_the_reference(fluid);
    fluid.settings.integrator = Integrator::velocity_verlet;
    expect_to_follow_the_reference(fluid);
}

TEST_P(DeviceDriving, ACosineAccelerationFollowsTheReference) {
    Fluid fluid = coupled(make_mixture());
    fluid.settings.driving.cosine_acceleration = 20;
    expect_to_follow_the_reference(fluid);
}

TEST_P(DeviceDriving, AFlowFollowsTheReference) {
    Fluid fluid = coupled(make_mixture());
    fluid.settings.driving.box_rates = {{{0.3, 0, 0}, {0.8, -0.2, 0}, {-0.4, 0.5, 0}}};
    // Off the faces, where rounding would decide which image counts in the centre of mass.
    for (Vec3& position : fluid.state.positions) position += {0.21, 0.17, 0.19};
    add_flow(fluid.system, fluid.settings, fluid.state);
    press(fluid, Barostat::c_rescale, BoxCoupling::semi_isotropic, 1, 6);
    fluid.settings.barostat.compressibility[0] = fluid.settings.barostat.compressibility[1] = {};
    expect_to_follow_the_reference(fluid);
    fluid.settings.integrator = Integrator::velocity_verlet;
    expect_to_follow_the_reference(fluid);
}

TEST_P(DeviceDriving, AMinimiserMovesOnlyFreeCoordinates) {
    Fluid fluid = frozen_mixture({0b111});
    std::fill_n(fluid.system.frozen_axes.end() - 6, 6, 0b100);  // the lone atoms
    fluid.settings.integrator = Integrator::conjugate_gradient;
    fluid.settings.steps = 20;
    fluid.settings.minimiser.force_tolerance = 0.1;
    std::vector<double> energies;
    for (const std::optional<Target> target : {GetParam(), {}}) {
        const auto simulation = start(fluid, target);
        const State before = simulation->state();
        const double at_first = simulation->potential().energies.potential();
        dynamics::minimise(*simulation->minimiser_backend(), fluid.settings,
                           [](const dynamics::Descent&) { return true; });
        energies.push_back(simulation->potential().energies.potential() - at_first);
        const State after = simulation->state();
        fluid.system.for_each_atom([&](const Atom& atom, int index) {
            const Vec3 moved = after.positions[index] - before.positions[index];
            EXPECT_TRUE(atom.mass == 0 || moved == free_part_of(fluid.system, index, moved));
        });
    }
    EXPECT_LT(energies[1], -0.2);
    EXPECT_NEAR(energies[0], energies[1], 0.01 * -energies[1]);
}

class Driven : public BackendTest {};
ON_BACKENDS(Driven, std::nullopt, Target::opencl_gpu, Target::cuda);

TEST_P(Driven, LangevinDynamicsLeavesFrozenCoordinatesAndTheFlowAlone) {
    Fluid fluid = frozen_mixture({0b100});
    for (std::uint8_t& axes : fluid.system.frozen_axes) axes &= 0b100;
    fluid.settings.integrator = Integrator::langevin;
    heat(fluid, Thermostat::none, 0.01, 1);
    fluid.settings.driving.box_rates[1].x = 8;
    const auto simulation = start(fluid);
    const State before = simulation->state();
    simulation->advance(40);
    State after = simulation->state();
    remove_flow(fluid.system, fluid.settings, after);
    double shear = 0;  // what is left of it beside the flow, which began at nothing
    for (int atom = 0; atom < size_of(after.positions); ++atom) {
        shear += after.velocities[atom].x * (after.box.wrapped(after.positions[atom]).y - 0.9);
        if (fluid.system.frozen_axes[atom] == 0 || before.velocities[atom] == Vec3{}) continue;
        EXPECT_EQ(after.positions[atom].z, before.positions[atom].z);
    }
    EXPECT_LT(std::abs(shear) / size_of(after.positions), 0.3);  // 1.2 at rest
}

TEST_P(Driven, AtomsFlyStraightThroughADeformingBox) {
    Fluid gas = make_ideal_gas(50, 2);
    gas.settings.driving.box_rates = {{{1e-5, 0, 0}, {0.8, -0.2, 0}, {-0.4, 0.5, 0.3}}};
    const auto simulation = start(gas);
    simulation->advance(500);
    const State after = simulation->state();
    EXPECT_NEAR(after.box.a.x, 2.00001,
                3e-7);  // a step moves it by a tenth of a float's last place
    EXPECT_LT(length(after.box.c - Vec3{-0.4, 0.5, 2.3}), 1e-6);
    State expected = gas.state;
    expected.box = after.box;
    for (int atom = 0; atom < 50; ++atom) expected.positions[atom] += expected.velocities[atom];
    EXPECT_LT(position_difference(after, expected), tolerance(1e-11, 1e-4));
}

TEST(Freezing, KeepsTheConstraintsAndTheEnergy) {
    Fluid fluid = frozen_mixture({0b111});
    fluid.settings.time_step = 0.0005;
    fluid.settings.constraints = {.lincs_order = 12, .lincs_iterations = 3};
    const auto simulation = reference::make_simulation(fluid.system, fluid.settings, fluid.state);
    simulation->constrain_start();
    const State before = simulation->state();
    simulation->advance(300);
    const State after = simulation->state();
    fluid.system.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass == 0) return;
        EXPECT_EQ(after.positions[index] == before.positions[index],
                  fluid.system.is_wholly_frozen(index));
    });
    EXPECT_LT(constraint_errors(fluid.system, after).length, 1e-6);
    const Thermodynamics thermodynamics(fluid.system, fluid.settings);
    const std::vector<Sample> samples = simulation->take_samples();
    const Observables first = thermodynamics.observe(samples[1]);
    EXPECT_NEAR(thermodynamics.observe(samples.back()).total, first.total, 1e-3 * first.kinetic);
}

TEST(Freezing, TakesDegreesOfFreedom) {
    Fluid gas = make_ideal_gas(10, 2);
    gas.settings.motion_removal = MotionRemoval::linear;
    gas.system.frozen_axes = {7, 7, 7, 0, 0, 0, 0, 0, 0, 4};
    EXPECT_DOUBLE_EQ(degrees_of_freedom(gas.system, gas.settings).at(0), 20 - 3);
    gas.system.frozen_axes.assign(10, 4);
    EXPECT_DOUBLE_EQ(degrees_of_freedom(gas.system, gas.settings).at(0), 20 - 2);
}

TEST(SurfaceTension, NoBarostatMovesABoxThatHasIt) {
    for (const Barostat method :
         {Barostat::berendsen, Barostat::c_rescale, Barostat::parrinello_rahman}) {
        Fluid gas = make_ideal_gas(50, 2);
        gas.state.box.c.z = 5;
        for (Vec3& velocity : gas.state.velocities) velocity.z *= 3;
        const auto volume_after = [&](double share_of_tension) {
            const auto probe = reference::make_simulation(gas.system, gas.settings, gas.state);
            probe->advance(1);
            const Observables seen =
                Thermodynamics(gas.system, gas.settings).observe(probe->take_samples().at(0));
            Fluid pressed = gas;
            press(pressed, method, BoxCoupling::surface_tension, 1, 1);
            BarostatSettings& barostat = pressed.settings.barostat;
            barostat.temperature_source = EnsembleTemperature::constant;  // zero, for no noise
            barostat.pressure[0].x = barostat.pressure[1].y =
                share_of_tension * seen.surface_tension;
            barostat.pressure[2].z = seen.pressure_tensor[2].z;
            const auto run = reference::make_simulation(gas.system, pressed.settings, gas.state);
            run->advance(3);
            return run->state().box.volume();
        };
        EXPECT_NEAR(volume_after(1), 20, 1e-9);
        EXPECT_GT(volume_after(2), 20 + 1e-5);
    }
}

}  // namespace
}  // namespace tessera::testing
