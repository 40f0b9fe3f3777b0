#include "forces/pair_forces.h"

#include <functional>

#include "forces/polynomial_fit.h"
#include "model/corrections.h"
#include "reference/pairs.h"
#include "search/listed.h"
#include "search/scenarios.h"
#include "support/arithmetic.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

/// Gives every atom one of so many Lennard-Jones types, with no combination rule among them.
void use_many_types(Fluid& fluid, int types) {
    const MoleculeType water = fluid.system.molecule_types[0];
    const int molecules = fluid.system.blocks[0].count, kinds = types / 3;
    fluid.system.molecule_types.assign(kinds, water);
    fluid.system.blocks.clear();
    for (int kind = 0; kind < kinds; ++kind) {
        for (int atom = 0; atom < 3; ++atom)
            fluid.system.molecule_types[kind].atoms[atom].type = 3 * kind + atom;
        fluid.system.blocks.push_back({kind, (molecules + kind) / kinds});
    }
    fluid.system.lennard_jones = {types};
    for (int pair = 0; pair < types * types; ++pair) {
        const int first = pair / types, second = pair % types;
        const double size = (first % 3 + second % 3 == 0 ? 1 : 1e-2) *
                            (1 + 0.3 * std::sin(first * second + first + second));
        fluid.system.lennard_jones.pairs.push_back({2.6e-3 * size, 2.6e-6 * size * size});
    }
}

void use_one_neutral_type(Fluid& fluid) {
    for (Atom& atom : fluid.system.molecule_types[0].atoms) atom.type = 0, atom.charge = 0;
    fluid.system.lennard_jones = {1, {{2.6e-5, 2.6e-10}}};
}

void use_energy_groups(Fluid& fluid) {
    fluid.system.energy_groups.names = {"first", "second", "third"};
    for (int atom = 0; atom < fluid.system.atom_count(); ++atom)
        fluid.system.energy_groups.of_atom.push_back(atom / 7 % 3);
}

/// Between them they take every branch of the kernel.
std::vector<std::pair<std::string, std::function<void(Fluid&)>>> variants() {
    return {
        {"force-switch below the Coulomb cut-off, a few types, energy groups",
         [](Fluid& fluid) {
             fluid.settings.van_der_waals = {
                 .modifier = Modifier::force_switch, .cutoff = 0.8, .switch_start = 0.6};
             use_many_types(fluid, 21);
             use_energy_groups(fluid);
         }},
        {"LJ-PME, reaction field, many types",
         [](Fluid& fluid) {
             fluid.settings.van_der_waals.pme = true;
             fluid.settings.coulomb = {.method = Electrostatics::reaction_field,
                                       .cutoff = 0.9,
                                       .epsilon_r = 2,
                                       .epsilon_rf = 60};
             use_many_types(fluid, 69);
         }},
        {"potential-switch, one neutral type",
         [](Fluid& fluid) {
             fluid.settings.van_der_waals = {
                 .modifier = Modifier::potential_switch, .cutoff = 0.9, .switch_start = 0.5};
             use_one_neutral_type(fluid);
         }},
    };
}

void expect_same_sums(const Potential& got, const Potential& wanted) {
    const auto expect_near = [](double value, double expected) {
        EXPECT_NEAR(value, expected, 0.02 + 1e-5 * std::abs(expected));
    };
    for (const EnergyTerm term : {energy_term::lj_short_range, energy_term::coulomb_short_range}) {
        expect_near(got.energies[term], wanted.energies[term]);
    }
    ASSERT_EQ(got.group_pairs.size(), wanted.group_pairs.size());
    for (int pair = 0; pair < size_of(got.group_pairs); ++pair) {
        expect_near(got.group_pairs[pair].coulomb_short_range,
                    wanted.group_pairs[pair].coulomb_short_range);
        expect_near(got.group_pairs[pair].lj_short_range, wanted.group_pairs[pair].lj_short_range);
    }
    for (int row = 0; row < 3; ++row) {
        EXPECT_LT(length(got.virial[row] - wanted.virial[row]),
                  0.1 + 2e-5 * std::abs(trace(wanted.virial)));
    }
}

class PairKernel : public DeviceTest {
protected:
    static void expect_as_reference(Fluid fluid, const StepWorkload& workload) {
        Listed listed(device(), fluid, {0.9, 0.95, 1.0});
        listed.search();
        gpu::Plan plan;
        forces::PairForces(listed.domain, listed.topology, fluid.system, fluid.settings)
            .add_forces(plan, listed.list, workload);
        device().run(plan);

        fluid.state.positions = collect(listed.domain, listed.domain.atoms.positions);
        reference::Evaluation wanted = {{}, std::vector<Vec3>(fluid.state.positions.size())};
        wanted.potential.group_pairs.resize(group_pair_count(fluid.system.energy_groups.count()));
        reference::Pairs(fluid.system, fluid.settings).add_to(wanted, fluid.state);

        const std::vector<Vec3> forces = collect_forces(listed.domain);
        double error = 0, size = 0;
        for (int atom = 0; atom < size_of(forces); ++atom) {
            error += square(length(forces[atom] - wanted.forces[atom]));
            size += square(length(wanted.forces[atom]));
        }
        EXPECT_LT(std::sqrt(error / size), 2e-5);
        if (!workload.energies) return;
        expect_same_sums(listed.domain.potential_sums.take_potential({}), wanted.potential);
    }
};
ON_EVERY_DEVICE(PairKernel);

TEST_P(PairKernel, MatchesTheReferenceInEveryGeometry) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        expect_as_reference(fluid, forces_only);
    }
}

TEST_P(PairKernel, MatchesTheReferenceWithEveryOption) {
    for (const auto& [name, change] : variants()) {
        SCOPED_TRACE(name);
        Fluid fluid = make_water({{2.4, 0, 0}, {0.6, 2.2, 0}, {-0.5, 0.4, 2.2}});
        change(fluid);
        expect_as_reference(fluid, forces_and_energies);
    }
}

TEST(PairKernelForCuda, CompilesWithEveryOption) {
    SKIP_WITHOUT_CUDA_COMPILER();
    for (const auto& [name, change] : variants()) {
        Fluid fluid = make_water(Box::rectangular(2, 2, 2));
        change(fluid);
        Listed listed(*cuda_compiler(), fluid, {0.9, 0.95, 1.0});
        const forces::PairForces pairs(listed.domain, listed.topology, fluid.system,
                                       fluid.settings);
        gpu::Plan plan;
        for (const StepWorkload& workload :
             {forces_only, StepWorkload{.virial = true}, forces_and_energies})
            pairs.add_forces(plan, listed.list, workload);
        EXPECT_GE(plan.nodes().size(), 3u) << name;
    }
}

TEST(RatioFit, RecoversARatioAtItsOwnDegree) {
    const auto value = [](double r2) { return (2 * r2 + 3) / (((r2 + 4) * r2 + 5) * r2 + 7); };
    const forces::Ratio fit = forces::fit_ratio({value, 1, 0, 2, 1e-7}).value_or(forces::Ratio{});
    ASSERT_EQ(fit.numerator.size(), 2u);
    EXPECT_NEAR(fit.numerator[1], 3, 1e-6);
    EXPECT_NEAR(fit.denominator[3], 7, 1e-6);
}

TEST(RatioFit, RefusesAPoleWithinTheCutoff) {
    EXPECT_FALSE(forces::fit_ratio({[](double r2) { return 1 / (r2 * r2 - 0.3); }, 1, 0, 2, 1e-3}));
}

TEST(PolynomialFit, RecoversAPolynomialAtItsOwnDegree) {
    const std::vector<double> fit = forces::fit_polynomial(
        {[](double r2) { return 2 * square(r2 - 0.5) - 3; }, 1, 0.5, 2, 1e-10});
    ASSERT_EQ(fit.size(), 3u);
    EXPECT_NEAR(fit[0], 2, 1e-9);
    EXPECT_NEAR(fit[1], 0, 1e-9);
    EXPECT_NEAR(fit[2], -3, 1e-9);
}

}  // namespace
}  // namespace tessera::testing
