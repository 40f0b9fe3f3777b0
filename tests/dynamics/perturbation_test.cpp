// Masses and constraint lengths that depend on lambda.
#include "dynamics/rig.h"
#include "dynamics/systems.h"
#include "model/thermodynamics.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

/// In state B, the constraints of stars and chains are longer, and their light atoms heavier.
Fluid perturbed_mixture(double stretch, double added_mass, double lambda_per_step) {
    Fluid fluid = make_mixture();
    for (MoleculeType& type : fluid.system.molecule_types) {
        for (Constraint& constraint : type.constraints)
            constraint.length_in_state_b = (1 + stretch) * constraint.length;
        for (Atom& atom : type.atoms) {
            if (type.settles.empty() && (atom.mass < 5 || atom.mass > 30))
                atom.in_state_b = {atom.type, atom.charge, atom.mass + added_mass};
        }
    }
    fluid.settings.free_energy = {.is_on = true, .lambda = 0.2, .lambda_per_step = lambda_per_step};
    return fluid;
}

class DevicePerturbation : public BackendTest {};
ON_BACKENDS(DevicePerturbation, Target::cpu, Target::opencl_gpu, Target::cuda);

TEST_P(DevicePerturbation, SlowGrowthFollowsTheReference) {
    Fluid fluid = perturbed_mixture(0.2, 10, 0.01);
    fluid.settings.motion_removal = MotionRemoval::linear;
    fluid.settings.motion_removal_interval = 6;
    heat(fluid, Thermostat::v_rescale, 0.2, 3);
    expect_to_follow_the_reference(fluid);
    fluid.settings.integrator = Integrator::velocity_verlet;
    expect_to_follow_the_reference(fluid);
}

TEST(Perturbation, TheWorkOfSlowGrowthIsTheChangeOfEnergy) {
    constexpr int steps = 400;
    Fluid fluid = perturbed_mixture(0.2, 4, 0.8 / steps);
    fluid.settings.time_step = 0.001;
    fluid.settings.constraints = {.lincs_order = 12, .lincs_iterations = 3};
    const auto simulation = reference::make_simulation(fluid.system, fluid.settings, fluid.state);
    simulation->constrain_start();
    simulation->advance(steps);
    const std::vector<Sample> samples = simulation->take_samples();
    const auto slope_at = [&](int step) {
        const LambdaDependence& by_lambda = samples.at(step).potential.by_lambda;
        return by_lambda.constraint_slope + by_lambda.slopes[LambdaPart::mass];
    };
    double work = 0;
    for (int step = 2; step < steps; ++step)
        work += 0.4 / steps * (slope_at(step - 1) + slope_at(step));
    const Thermodynamics thermodynamics(fluid.system, fluid.settings);
    const double change =
        thermodynamics.observe(samples.back()).total - thermodynamics.observe(samples[1]).total;
    EXPECT_GT(std::abs(change), 10);
    EXPECT_NEAR(work, change, 0.02 * std::abs(change));

    for (MoleculeType& type : fluid.system.molecule_types) {
        for (Constraint& constraint : type.constraints) constraint.length *= 1.2;
    }
    EXPECT_LT(constraint_errors(fluid.system, simulation->state()).length, 1e-5);
}

TEST(Perturbation, ANewLambdaChangesTheMassesAtOnce) {
    Fluid gas = make_ideal_gas(10, 2);
    Atom& atom = gas.system.molecule_types[0].atoms[0];
    atom.in_state_b = {atom.type, atom.charge, 3 * atom.mass};
    gas.settings.free_energy = {.is_on = true, .lambda = 0};
    const auto simulation = reference::make_simulation(gas.system, gas.settings, gas.state);
    simulation->advance(1);
    simulation->set_parameter(lambda_parameter, 0.5);
    simulation->advance(1);
    const std::vector<Sample> samples = simulation->take_samples();
    const Thermodynamics thermodynamics(gas.system, gas.settings);
    const Observables light = thermodynamics.observe(samples.at(0));
    const Observables heavy = thermodynamics.observe(samples.at(1));
    EXPECT_NEAR(heavy.kinetic, 2 * light.kinetic, 1e-9);
    EXPECT_NEAR(heavy.density, 2 * light.density, 1e-9);
    EXPECT_NEAR(samples[1].potential.by_lambda.slopes[LambdaPart::mass], heavy.kinetic, 1e-9);
}

}  // namespace
}  // namespace tessera::testing
