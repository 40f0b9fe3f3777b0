// Constraints, integrators and minimisers.
#include <numeric>

#include "dynamics/lincs_blocks.h"
#include "dynamics/minimiser.h"
#include "dynamics/minimiser_kernels.h"
#include "dynamics/motion.h"
#include "dynamics/rig.h"
#include "dynamics/systems.h"
#include "model/thermodynamics.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

using dynamics::Descent;

class Motion : public BackendTest {};
ON_BACKENDS(Motion, std::nullopt, Target::cpu, Target::opencl_gpu, Target::cuda);

/// The spread of the conserved energy over 0.2 ps.
double energy_spread(Simulation& simulation, const Fluid& fluid) {
    simulation.advance(std::lround(0.2 / fluid.settings.time_step));
    const Thermodynamics thermodynamics(fluid.system, fluid.settings);
    std::vector<double> energies;
    for (const Sample& sample : simulation.take_samples()) {
        energies.push_back(thermodynamics.observe(sample).conserved);
    }
    const double mean = std::reduce(energies.begin(), energies.end()) / size_of(energies);
    double variance = 0;
    for (const double energy : energies) variance += square(energy - mean) / size_of(energies);
    return std::sqrt(variance);
}

Fluid without_forces(Fluid fluid) {
    fluid.system.lennard_jones.pairs[0] = {};
    for (MoleculeType& type : fluid.system.molecule_types) {
        for (Atom& atom : type.atoms) atom.charge = 0;
        type.terms.clear();
    }
    return fluid;
}

TEST_P(Motion, ConstraintsDoNotDriftFarFromTheOrigin) {
    Fluid fluid = without_forces(make_water(Box::rectangular(2, 2, 2), 0.45));
    fluid.settings = make_mixture().settings;
    fluid.settings.output.measure_interval = 10;
    fluid.state.box = Box::rectangular(25, 25, 25);
    for (Vec3& position : fluid.state.positions) position += {22, 22, 22};
    const auto simulation = start(fluid);
    simulation->advance(1001);
    const std::vector<Sample> samples = simulation->take_samples();
    const double change = trace(samples.back().kinetic - samples.front().kinetic);
    // In kJ/mol/ps per atom. Rounding the positions makes a random walk of about 5e-5.
    EXPECT_LT(std::abs(change) / 2 / fluid.system.atom_count(), tolerance(1e-9, 2e-4));
}

TEST_P(Motion, ConstraintsHoldFromADistortedStart) {
    for (Fluid fluid : {make_mixture(), make_polymer()}) {
        for (int atom = 0; Vec3 & position : fluid.state.positions) position[atom++ % 3] += 0.005;
        const auto simulation = start(fluid);
        EXPECT_LT(constraint_errors(fluid.system, simulation->state()).length,
                  tolerance(1e-8, 1e-5));
        simulation->advance(50);
        EXPECT_LT(constraint_errors(fluid.system, simulation->state()).length, 2e-5);
    }
}

TEST_P(Motion, MoreLincsEffortGivesSmallerErrors) {
    const auto error_with = [](const ConstraintSettings& constraints) {
        Fluid fluid = make_polymer();
        fluid.settings.constraints = constraints;
        const auto simulation = start(fluid);
        simulation->advance(10);
        return constraint_errors(fluid.system, simulation->state()).length;
    };
    const double rough = error_with({.lincs_order = 1, .lincs_iterations = 1});
    EXPECT_LT(error_with({.lincs_order = 3, .lincs_iterations = 1}), rough / 4);
    EXPECT_LT(error_with({.lincs_order = 1, .lincs_iterations = 3}), rough / 4);
    // Floats resolve a position in this box to 5e-6 of a bond.
    EXPECT_LT(error_with({.lincs_order = 1, .shake_tolerance = 2e-6}), tolerance(2e-6, 1e-5));
}

TEST_P(Motion, ASampleHasTheErrorsThatItsStepLeavesInTheConstraints) {
    for (const Integrator integrator : {Integrator::leap_frog, Integrator::langevin}) {
        Fluid fluid = make_polymer();
        fluid.settings.integrator = integrator;
        if (integrator == Integrator::langevin) heat(fluid, Thermostat::none, 1, 1);
        fluid.settings.constraints = {.lincs_order = 1, .lincs_iterations = 1};
        fluid.settings.output.measure_interval = 2;
        fluid.settings.time_step *= 3;
        const auto simulation = start(fluid);
        simulation->advance(5);
        const State state = simulation->state();
        const std::vector<Constraint>& constraints = fluid.system.molecule_types[0].constraints;
        double sum = 0;
        for (const auto& [atoms, wanted, in_state_b] : constraints) {
            const Vec3 bond = state.positions[atoms[0]] - state.positions[atoms[1]];
            sum += square(length(state.box.nearest_image(bond)) / wanted - 1);
        }
        const double rmsd = std::sqrt(sum / size_of(constraints));
        const Thermodynamics thermodynamics(fluid.system, fluid.settings);
        EXPECT_GT(rmsd, 2e-5);
        EXPECT_NEAR(thermodynamics.observe(simulation->take_samples().back()).constraint_rmsd, rmsd,
                    tolerance(1e-12, 1e-6));
    }
}

TEST_P(Motion, VelocityVerletKeepsVelocitiesAlongTheConstraints) {
    Fluid fluid = make_mixture();
    fluid.settings.integrator = Integrator::velocity_verlet;
    const auto simulation = start(fluid);
    simulation->advance(20);
    EXPECT_LT(constraint_errors(fluid.system, simulation->state()).rate, 1e-4);
}

// The moment of inertia of a rigid molecule is constant, so without forces its constraints' virial
// equals its rotational energy: a gas of them has the pressure of as many points.
TEST_P(Motion, ConstraintVirialCancelsRotation) {
    Fluid fluid = without_forces(make_mixture());
    fluid.settings.time_step = 0.0005;
    fluid.settings.integrator = Integrator::velocity_verlet;
    const auto simulation = start(fluid);

    // Where a molecule is flexible, its moment of inertia accelerates by the difference.
    const auto moment_of_inertia = [&](const State& state) {
        double moment = 0, translation = 0;
        fluid.system.for_each_molecule([&](const MoleculeType& type, int first) {
            double mass = 0, about_first = 0;
            Vec3 centre, momentum;
            for (int atom = first; const Atom& each : type.atoms) {
                const Vec3 arm =
                    state.box.nearest_image(state.positions[atom] - state.positions[first]);
                mass += each.mass;
                centre += each.mass * arm;
                about_first += each.mass * dot(arm, arm);
                momentum += each.mass * state.velocities[atom++];
            }
            moment += about_first - dot(centre, centre) / mass;
            translation += dot(momentum, momentum) / (2 * mass);
        });
        return std::pair{moment, translation};
    };
    const int steps = 20;
    const auto [before, translation] = moment_of_inertia(simulation->state());
    simulation->advance(steps);
    const double middle = moment_of_inertia(simulation->state()).first;
    simulation->advance(steps);
    const double after = moment_of_inertia(simulation->state()).first;

    double internal = 0;
    for (const Sample& sample : simulation->take_samples()) {
        const double weight =
            (steps - std::abs(static_cast<double>(sample.step) - steps)) / square(steps);
        internal += weight * (trace(sample.kinetic - sample.potential.virial) - translation);
    }
    const double acceleration =
        (before - 2 * middle + after) / square(steps * fluid.settings.time_step);
    EXPECT_NEAR(internal, acceleration / 4,
                tolerance(0.02, 0.2));  // the virial is about 150 kJ/mol
}

TEST_P(Motion, EnergyFluctuatesAsTheTimeStepSquared) {
    for (const Integrator integrator : {Integrator::leap_frog, Integrator::velocity_verlet}) {
        Fluid fluid = make_mixture();
        fluid.settings.integrator = integrator;
        const double coarse = energy_spread(*start(fluid), fluid);
        fluid.settings.time_step /= 2;
        EXPECT_NEAR(coarse / energy_spread(*start(fluid), fluid), 4, 0.4);
    }
}

TEST_P(Motion, RemovesDriftOfEachGroupButTheRest) {
    Fluid fluid = make_mixture();
    fluid.system.motion_groups.names.back() = "rest";
    fluid.settings.motion_removal = MotionRemoval::linear;
    fluid.settings.motion_removal_interval = 1;
    for (Vec3& velocity : fluid.state.velocities) velocity.x += 1;
    const auto simulation = start(fluid);
    simulation->advance(3);
    const State state = simulation->state();
    std::array<Vec3, 2> momenta{};
    fluid.system.for_each_atom([&](const Atom& atom, int index) {
        momenta[fluid.system.motion_groups[index]] += atom.mass * state.velocities[index];
    });
    EXPECT_LT(length(momenta[0]), tolerance(1e-10, 1e-4));
    EXPECT_GT(momenta[1].x, 500);
}

TEST_P(Motion, RemovesRotation) {
    Fluid fluid = make_ideal_gas(20, 1);
    fluid.state.box = Box::rectangular(5, 5, 5);
    for (Vec3& position : fluid.state.positions) position += {1, 2, 3};
    fluid.settings.motion_removal = MotionRemoval::angular;
    const State state = start(fluid)->state();
    Vec3 momentum, angular_momentum;
    for (int atom = 0; atom < 20; ++atom) {
        momentum += state.velocities[atom];
        angular_momentum += cross(state.positions[atom], state.velocities[atom]);
    }
    EXPECT_LT(length(momentum) + length(angular_momentum), 1e-4);
    EXPECT_LT(velocity_difference(state, fluid.state), 0.5);
}

TEST_P(Motion, ABlowUpNamesItsCauseAndAtom) {
    const auto expect_blow_up = [](int atom, double speed, BlowUp::Cause cause, int molecule_end) {
        Fluid fluid = make_mixture();
        fluid.settings.continuation = true;
        fluid.state.step = 7;
        fluid.state.velocities[atom] = {speed, -speed, -speed};
        try {
            start(fluid)->advance(1);
            ADD_FAILURE() << "atom " << atom << " did not blow up";
        } catch (const BlowUp& blow_up) {
            EXPECT_EQ(blow_up.cause, cause) << atom;
            EXPECT_EQ(blow_up.step, 7);
            EXPECT_LT(blow_up.atoms.at(0), molecule_end);
            EXPECT_GE(blow_up.atoms.at(0), molecule_end - 5);
        }
    };
    expect_blow_up(110, std::nan(""), BlowUp::Cause::not_finite, 111);
    expect_blow_up(110, 1e4, BlowUp::Cause::runaway_atom, 111);
    expect_blow_up(31, std::nan(""), BlowUp::Cause::not_finite, 34);
    expect_blow_up(31, 1e4, BlowUp::Cause::runaway_atom, 34);
    expect_blow_up(4, 130, BlowUp::Cause::constraint_failure, 5);    // a coupled atom
    expect_blow_up(31, 130, BlowUp::Cause::constraint_failure, 34);  // a water
    expect_blow_up(54, 130, BlowUp::Cause::constraint_failure, 56);  // a star
}

Descent minimise(Simulation& simulation, const Fluid& fluid) {
    double lowest = std::numeric_limits<double>::infinity();
    const Descent descent = dynamics::minimise(
        *simulation.minimiser_backend(), fluid.settings, [&](const Descent& lower) {
            lowest = std::min(lowest, lower.norms.potential.energies.potential());
            return true;
        });
    EXPECT_NEAR(simulation.potential().energies.potential(), lowest,
                1e-3 + 1e-5 * std::abs(lowest));
    EXPECT_LT(constraint_errors(fluid.system, simulation.state()).length, 1e-3);
    return descent;
}

TEST_P(Motion, ConjugateGradientsGoFurtherThanSteepestDescent) {
    Fluid fluid = make_mixture();
    fluid.settings.steps = 100;
    fluid.settings.minimiser.force_tolerance = 1e-3;
    fluid.settings.integrator = Integrator::steepest_descent;
    const Descent steepest = minimise(*start(fluid), fluid);
    EXPECT_EQ(steepest.outcome, Descent::Outcome::out_of_steps);
    EXPECT_EQ(steepest.steps, 100);

    fluid.settings.integrator = Integrator::conjugate_gradient;
    fluid.settings.steps = 3000;
    fluid.settings.minimiser.force_tolerance = 2;
    const Descent conjugate = minimise(*start(fluid), fluid);
    EXPECT_EQ(conjugate.outcome, Descent::Outcome::converged);
    EXPECT_LT(conjugate.norms.potential.energies.potential(),
              steepest.norms.potential.energies.potential() - 10);
}

TEST_P(Motion, MinimisersSeparateOverlappingAtoms) {
    for (const Integrator method : {Integrator::steepest_descent, Integrator::conjugate_gradient}) {
        Fluid fluid = make_mixture();
        fluid.settings.integrator = method;
        fluid.settings.minimiser.force_tolerance = 500;
        fluid.state.positions[110] = fluid.state.positions[30] + Vec3{0, 0, 0.01};
        fluid.state.positions[111] = fluid.state.positions[2] + Vec3{0, 0.01, 0};

        const Descent first = minimise(*start(fluid), fluid);
        EXPECT_GT(first.norms.largest_force, 1e20);
        EXPECT_TRUE(first.norms.atom == 110 || first.norms.atom == 111 || first.norms.atom == 30);
        fluid.settings.steps = 500;
        EXPECT_EQ(minimise(*start(fluid), fluid).outcome, Descent::Outcome::converged);
    }
}

TEST(UpdateGroups, CountDegreesOfFreedomAsGromppDoes) {
    Fluid fluid = make_mixture();
    const double chains = 6 * (15 - 5), others = 6 * (6 + 5 + 7 + 9 + 3);
    EXPECT_EQ(degrees_of_freedom(fluid.system, fluid.settings), (std::vector{chains, others}));
    fluid.settings.motion_removal = MotionRemoval::angular;
    EXPECT_NEAR(degrees_of_freedom(fluid.system, fluid.settings)[0], chains - 6, 1e-9);
    fluid.system.motion_groups = {};
    EXPECT_NEAR(degrees_of_freedom(fluid.system, fluid.settings)[0],
                chains * (1 - 6 / (chains + others)), 1e-9);
}

TEST(LincsBlocks, OverlapOnlyForLargeNetworksAndOwnEachAtomOnce) {
    EXPECT_EQ(dynamics::divide_into_blocks(make_mixture().system, 6).overlap, 0);
    const dynamics::LincsBlocks blocks = dynamics::divide_into_blocks(make_polymer().system, 6);
    EXPECT_EQ(blocks.overlap, 6);
    std::vector<int> owners(600);
    for (const dynamics::BlockMember& member : blocks.members) {
        if (member.is_core != 0) ++owners.at(member.atom);
    }
    EXPECT_EQ(owners, std::vector<int>(600, 1));
}

TEST(DynamicsKernels, CompileForCuda) {
    SKIP_WITHOUT_CUDA_COMPILER();
    for (const bool variant : {false, true}) {
        Fluid fluid = variant ? make_mixture() : make_ideal_gas(10, 2);
        if (variant) {
            fluid.settings.integrator = Integrator::langevin;
            fluid.settings.driving.box_rates[1].x = 1;
            fluid.system.frozen_axes.assign(fluid.system.atom_count(), 0b100);
            MoleculeType& chain = fluid.system.molecule_types[0];
            chain.constraints[0].length_in_state_b = 0.15;
            chain.atoms[0].in_state_b = {.mass = 12};
        }
        domain::Domain domain(*cuda_compiler(), fluid.system, {fluid.system.atom_count()}, variant);
        const dynamics::Motion motion(domain, fluid.system, fluid.settings, fluid.state);
        const dynamics::MinimiserKernels minimiser(domain, motion.constraints(), fluid.settings);
        gpu::Plan plan;
        motion.add_step(plan, motion.workload_of(1), 0);
        EXPECT_FALSE(plan.nodes().empty());
    }
}

}  // namespace
}  // namespace tessera::testing
