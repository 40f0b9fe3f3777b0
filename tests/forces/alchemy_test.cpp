// Free energy: the reference against differences of its own energy, and devices against it.
#include <gtest/gtest.h>

#include <map>

#include "engine/device_simulation.h"
#include "forces/alchemical_sample.h"
#include "forces/differences.h"
#include "model/perturbed_terms.h"
#include "reference/simulation.h"
#include "support/errors.h"
#include "testing/devices.h"
#include "testing/fluids.h"

namespace tessera::testing {
namespace {

constexpr std::array parts_of_the_potential = {LambdaPart::coulomb, LambdaPart::van_der_waals,
                                               LambdaPart::bonded, LambdaPart::restraint};

void use_gapsys(Settings& settings) {
    settings.free_energy.soft_core = {.form = SoftCore::Form::gapsys};
}

void use_reaction_field(Settings& settings) {
    settings.coulomb.method = Electrostatics::reaction_field;
    settings.coulomb.epsilon_rf = 20;
}

void use_switch(Settings& settings, Modifier modifier) {
    settings.van_der_waals.modifier = modifier;
    settings.van_der_waals.switch_start = 0.6;
}

/// Every form of the pairs occurs with each soft core.
std::map<std::string, SampleSystem> every_form() {
    std::map<std::string, SampleSystem> samples;
    const auto add = [&](const std::string& name) -> Settings& {
        return samples.try_emplace(name, alchemical_sample()).first->second.settings;
    };
    for (const std::string core : {"Beutler", "Gapsys"}) {
        add(core + ", PME");
        add(core + ", LJ-PME").van_der_waals.pme = true;
        use_switch(add(core + ", potential switch"), Modifier::potential_switch);
        Settings& without_mesh = add(core + ", reaction field and force switch");
        use_reaction_field(without_mesh);
        use_switch(without_mesh, Modifier::force_switch);
    }
    for (auto& [name, sample] : samples) {
        if (name.starts_with("Gapsys")) use_gapsys(sample.settings);
    }
    add("squared lambda").free_energy.soft_core.power = 2;
    add("hard cores").free_energy.soft_core = {};
    return samples;
}

Potential potential_of(const System& system, const Settings& settings, const State& state) {
    return ForceField(system, settings).compute(state).potential;
}

TEST(ReferenceAlchemy, SlopesAreDerivativesOfTheEnergy) {
    for (const auto& [name, sample] : every_form()) {
        SCOPED_TRACE(name);
        const Lambdas slopes =
            potential_of(sample.system, sample.settings, sample.state).by_lambda.slopes;
        for (const LambdaPart part : parts_of_the_potential) {
            const auto energy_at = [&, &of = sample](double change) {
                Settings moved = of.settings;
                moved.free_energy.states[1][part] += change;
                return potential_of(of.system, moved, of.state).energies.potential();
            };
            const double difference = (energy_at(step) - energy_at(-step)) / (2 * step);
            EXPECT_NEAR(slopes[part], difference, 1e-4 + 1e-6 * std::abs(difference))
                << "part " << static_cast<int>(part);
            EXPECT_GT(std::abs(difference), 0.1);
        }
    }
}

TEST(ReferenceAlchemy, ForeignEnergiesAreSinglePointsAtThoseStates) {
    for (const auto& [name, sample] : every_form()) {
        SCOPED_TRACE(name);
        const auto simulation =
            reference::make_simulation(sample.system, sample.settings, sample.state);
        const Potential here = simulation->potential();
        ASSERT_EQ(here.by_lambda.foreign.size(), 3);
        for (int state = 0; state < 3; ++state) {
            simulation->set_parameter(lambda_state_parameter, state);
            EXPECT_NEAR(here.by_lambda.foreign[state],
                        simulation->potential().energies.potential() - here.energies.potential(),
                        1e-6);
        }
        EXPECT_THROW(simulation->set_parameter(lambda_state_parameter, 3), InputError);
    }
}

TEST(ReferenceAlchemy, ForcesAndVirialAreDerivativesOfTheEnergy) {
    for (auto& [name, sample] : every_form()) {
        SCOPED_TRACE(name);
        expect_forces_match_energy(sample, name == "hard cores" ? 30 : 2);
        // The correction's virial is not its derivative, and a restraint's has only a diagonal.
        sample.settings.van_der_waals.dispersion_correction = DispersionCorrection::none;
        for (MoleculeType& molecule : sample.system.molecule_types) {
            std::erase_if(molecule.terms, [](const Term& term) {
                return term.kind == TermKind::angle_restraint_z;
            });
        }
        expect_virial_matches_strain(sample, Elements::diagonal);
    }
}

/// The same system with no state B, which other code computes.
System unperturbed(System system) {
    for (MoleculeType& molecule : system.molecule_types) {
        for (Atom& atom : molecule.atoms) atom.in_state_b.reset();
        for (Term& term : molecule.terms) term.in_state_b.reset();
    }
    for (Term& term : system.intermolecular_terms) term.in_state_b.reset();
    system.restraint_positions_b.clear();
    return system;
}

TEST(ReferenceAlchemy, TheEndsAreThePlainStates) {
    for (auto& [name, sample] : every_form()) {
        SCOPED_TRACE(name);
        // Only perturbed pairs may be excluded from beyond the cut-off.
        std::vector<Vec3>& positions = sample.state.positions;
        positions[25] = positions[24] + 0.5 * (positions[25] - positions[24]);
        Settings plain = sample.settings;
        plain.free_energy = {};
        for (const int end : {0, 1}) {
            sample.settings.free_energy.states[1].values.fill(end);
            const System state =
                unperturbed(end == 0 ? sample.system : with_state_b(sample.system));
            const Potential got = potential_of(sample.system, sample.settings, sample.state);
            const Potential wanted = potential_of(state, plain, sample.state);
            for (const auto& [term, energy] : wanted.energies.values)
                EXPECT_NEAR(got.energies[term], energy, 1e-7 * (1 + std::abs(energy))) << term;
            EXPECT_NEAR(trace(got.virial), trace(wanted.virial),
                        1e-7 * std::abs(trace(got.virial)));
        }
    }
}

TEST(Lambdas, GrowAlongTheStatesAndStopAtTheLast) {
    FreeEnergySettings settings = alchemical_sample().settings.free_energy;
    settings.lambda_per_step = 0.01;
    EXPECT_DOUBLE_EQ(lambdas_at(settings, 0)[LambdaPart::coulomb], 0.3);
    EXPECT_DOUBLE_EQ(lambdas_at(settings, 25)[LambdaPart::coulomb], 0.6);
    EXPECT_DOUBLE_EQ(lambdas_at(settings, 80)[LambdaPart::coulomb], 0.9);
    settings = {.is_on = true, .lambda = 0.5, .lambda_per_step = 0.01};
    EXPECT_DOUBLE_EQ(lambdas_at(settings, 80)[LambdaPart::mass], 1.3);
}

class Alchemy : public DeviceTest {
protected:
    /// `slack` is for the mesh's own error, in kJ/mol, which one transform does not share.
    static void expect_same_potential(const Potential& got, const Potential& wanted, double slack) {
        const auto expect_near = [&](double value, double right, const std::string& what) {
            EXPECT_NEAR(value, right, slack + 2e-5 * std::abs(right)) << what;
        };
        EXPECT_EQ(got.energies.terms(), wanted.energies.terms());
        for (const auto& [term, energy] : wanted.energies.values)
            expect_near(got.energies[term], energy, term);
        for (const LambdaPart part : parts_of_the_potential) {
            EXPECT_DOUBLE_EQ(got.by_lambda.lambdas[part], wanted.by_lambda.lambdas[part]);
            expect_near(got.by_lambda.slopes[part], wanted.by_lambda.slopes[part], "slope");
        }
        ASSERT_EQ(got.by_lambda.foreign.size(), wanted.by_lambda.foreign.size());
        for (int state = 0; state < size_of(got.by_lambda.foreign); ++state)
            expect_near(got.by_lambda.foreign[state], wanted.by_lambda.foreign[state], "foreign");
        for (int pair = 0; pair < size_of(wanted.group_pairs); ++pair) {
            const GroupPairEnergies &own = got.group_pairs.at(pair),
                                    &right = wanted.group_pairs[pair];
            expect_near(own.coulomb_short_range, right.coulomb_short_range, "groups' Coulomb");
            expect_near(own.lj_short_range, right.lj_short_range, "groups' LJ");
            expect_near(own.coulomb_14, right.coulomb_14, "groups' Coulomb-14");
            expect_near(own.lj_14, right.lj_14, "groups' LJ-14");
        }
        for (int row = 0; row < 3; ++row) {
            EXPECT_LT(length(got.virial[row] - wanted.virial[row]),
                      10 * slack + 2e-4 * length(wanted.virial[row]));
        }
    }

    static void expect_as_reference(const SampleSystem& sample, bool deterministic) {
        engine::DeviceSimulation simulation(device(), sample.system, sample.settings, sample.state,
                                            {.deterministic = deterministic, .single_point = true});
        const auto oracle =
            reference::make_simulation(sample.system, sample.settings, sample.state);
        for (const int state : {1, 0, 2}) {
            SCOPED_TRACE(state);
            simulation.set_parameter(lambda_state_parameter, state);
            oracle->set_parameter(lambda_state_parameter, state);
            expect_same_potential(simulation.potential(), oracle->potential(), 0.01);
            const std::vector<Vec3> got = simulation.forces(), wanted = oracle->forces();
            for (int atom = 0; atom < size_of(got); ++atom) {
                EXPECT_LT(length(got[atom] - wanted[atom]), 0.1 + 2e-4 * length(wanted[atom]))
                    << atom;
            }
        }
    }
};
ON_EVERY_DEVICE(Alchemy);

TEST_P(Alchemy, MatchesTheReferenceInEveryState) {
    SampleSystem sample = alchemical_sample();
    sample.settings.mesh = {{32, 32, 32}, 6};  // so fine that it is all but an Ewald sum
    expect_as_reference(sample, false);
}

class AlchemyOnEachBackend : public Alchemy {};
ON_EVERY_BACKEND(AlchemyOnEachBackend);

TEST_P(AlchemyOnEachBackend, MatchesTheReferenceWithTheOtherForms) {
    SampleSystem sample = alchemical_sample();
    use_gapsys(sample.settings);
    use_reaction_field(sample.settings);
    sample.settings.van_der_waals.pme = true;
    expect_as_reference(sample, true);
}

/// All the molecules lose part of their charges and cores while they rush together.
TEST_P(AlchemyOnEachBackend, GrowsAWholeSystemThroughAnOverflow) {
    Fluid gas = make_water(Box::rectangular(9, 9, 9), 1.1);
    for (Atom& atom : gas.system.molecule_types[0].atoms)
        atom.in_state_b = {1, 0.5 * atom.charge, atom.mass};
    for (int atom = 0; atom < gas.system.atom_count(); ++atom)
        gas.state.velocities[atom] = 8 * (Vec3{4, 4, 4} - gas.state.positions[atom - atom % 3]);
    Settings& settings = gas.settings;
    settings.mesh.grid = {25, 25, 25};
    settings.pair_list = {.drift_tolerance = -1, .radius = 1.2, .interval = 5};
    settings.output.measure_interval = 13;
    settings.free_energy = {.is_on = true,
                            .lambda = 0,
                            .lambda_per_step = 0.01,
                            .soft_core = alchemical_sample().settings.free_energy.soft_core};

    engine::DeviceSimulation simulation(device(), gas.system, settings, gas.state, {});
    const auto oracle = reference::make_simulation(gas.system, settings, gas.state);
    const int room = simulation.context().stages().perturbed_pairs->room();
    simulation.advance(40);
    oracle->advance(40);
    EXPECT_GT(simulation.context().stages().perturbed_pairs->room(), room);
    const std::vector<Sample> got = simulation.take_samples(), wanted = oracle->take_samples();
    ASSERT_EQ(got.size(), 4);
    for (int index = 0; index < size_of(got); ++index) {
        for (const LambdaPart part : {LambdaPart::coulomb, LambdaPart::van_der_waals}) {
            const double slope = wanted[index].potential.by_lambda.slopes[part];
            EXPECT_NEAR(got[index].potential.by_lambda.slopes[part], slope,
                        0.1 + 2e-4 * std::abs(slope));
        }
    }
    EXPECT_DOUBLE_EQ(got.back().potential.by_lambda.lambdas[LambdaPart::coulomb], 0.39);
}

}  // namespace
}  // namespace tessera::testing
