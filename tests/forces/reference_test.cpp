// The reference forces and virial against finite differences of its own energy.
#include <gtest/gtest.h>

#include <numbers>

#include "forces/differences.h"
#include "kernels/host_dialect.h"
#include "model/ewald.h"
#include "model/units.h"
#include "reference/cell_list.h"
#include "reference/force_field.h"
#include "samples.h"
#include "support/arithmetic.h"

#include "kernels/formulas/grid_corrections.h"

namespace tessera::testing {
namespace {

TEST(ReferenceTerms, ForcesAndVirialAreDerivativesOfTheEnergy) {
    for (int index = 0; index < term_kind_count; ++index) {
        const auto kind = static_cast<TermKind>(index);
        if (kind == TermKind::connection) continue;
        SCOPED_TRACE(shape_of(kind).energy);
        SampleSystem sample;
        sample.add(molecule_with(kind), 8);
        sample.place_restraints();
        expect_forces_match_energy(sample, sample.system.atom_count());
        if (shape_of(kind).atoms == 1) continue;
        const bool exerts_torque = kind == TermKind::angle_restraint_z;
        expect_virial_matches_strain(sample, exerts_torque ? Elements::lower : Elements::all);
    }
}

TEST(ReferenceTerms, RestraintVirialFollowsTheScalingOfTheReference) {
    using enum RestraintScaling;
    for (const RestraintScaling scaling : {none, all, centre_of_mass}) {
        SampleSystem sample;
        sample.settings.barostat.restraint_scaling = scaling;
        sample.add(molecule_with(TermKind::position_restraint), 3);
        sample.add(molecule_with(TermKind::flat_bottomed_restraint), 3);
        sample.place_restraints();
        for (Vec3& position : sample.state.positions) position = sample.state.box.wrapped(position);
        expect_virial_matches_strain(sample, Elements::diagonal);
    }
}

TEST(ReferenceTerms, StraightChainsGiveFiniteForces) {
    SampleSystem sample;
    sample.add(peptide_like_molecule(), 1);
    for (int atom = 0; atom < 6; ++atom) sample.state.positions[atom] = {0.125 * atom, 1, 1};
    const Evaluation result = ForceField(sample.system, sample.settings).compute(sample.state);
    EXPECT_NEAR(result.potential.energies["Angle"], 4 * 0.5 * 90 * square(std::numbers::pi - 1.7),
                1e-9);
    for (const Vec3 force : result.forces) EXPECT_LT(length(force), 1e4);
}

TEST(ReferenceTerms, PairsAreBookedUnderTheGroupsOfTheirAtoms) {
    SampleSystem sample;
    sample.add(molecule_with(TermKind::pair), 1);
    sample.system.energy_groups = {{"a", "b", "c"}, {2, 0, 0, 1, 0}};
    const Potential potential =
        ForceField(sample.system, sample.settings).compute(sample.state).potential;
    const GroupPairEnergies& b_with_c = potential.group_pairs.at(4);
    EXPECT_GT(b_with_c.coulomb_14, 1);
    EXPECT_EQ(b_with_c.coulomb_14, potential.energies[energy_term::coulomb_14]);
    EXPECT_EQ(b_with_c.lj_14, potential.energies["LJ-14"]);
}

TEST(ReferenceSites, PassOnForcesAndVirial) {
    SampleSystem sample;
    sample.add(molecule_with_sites(), 3);
    expect_forces_match_energy(sample, sample.system.atom_count());
    expect_virial_matches_strain(sample);
}

/// Charged molecules that do not overlap, with a net charge.
SampleSystem fluid() {
    SampleSystem sample;
    sample.system.lennard_jones.pairs = {{2e-3, 2e-6}, {3e-3, 1e-6}, {3e-3, 1e-6}, {1e-3, 3e-6}};
    MoleculeType type = chain_molecule(3);
    type.atoms[0].charge = 0.4;
    type.atoms[1].charge = -0.7;
    type.atoms[2].charge = 0.35;
    sample.add(type, 27);
    const Box& box = sample.state.box;
    for (int molecule = 0; molecule < 27; ++molecule) {
        const int x = molecule % 3, y = molecule / 3 % 3, z = molecule / 9;
        const std::span atoms = std::span(sample.state.positions).subspan(3L * molecule, 3);
        const Vec3 move = box.cartesian(Vec3{1.0 * x, 1.0 * y, 1.0 * z} / 3) - atoms[1];
        for (Vec3& position : atoms) position += move;
    }
    sample.settings.coulomb.cutoff = 1.1;
    sample.settings.van_der_waals.switch_start = 0.6;
    sample.settings.mesh.grid = {20, 21, 24};
    return sample;
}

TEST(ReferencePotential, ForcesAndVirialAreDerivativesWithEveryMethod) {
    struct Case {
        Electrostatics coulomb;
        Modifier modifier;
        bool lj_pme;
        int order;
    };
    for (const Case method :
         {Case{Electrostatics::cutoff, Modifier::potential_shift, false, 4},
          Case{Electrostatics::reaction_field, Modifier::force_switch, false, 4},
          Case{Electrostatics::pme, Modifier::potential_switch, false, 5},
          Case{Electrostatics::pme, Modifier::potential_shift, true, 6}}) {
        SCOPED_TRACE(static_cast<int>(method.modifier) + 10 * method.order);
        SampleSystem sample = fluid();
        Settings& settings = sample.settings;
        settings.coulomb.method = method.coulomb;
        settings.van_der_waals.modifier = method.modifier;
        settings.van_der_waals.pme = method.lj_pme;
        settings.van_der_waals.dispersion_correction =
            DispersionCorrection::all_energy_and_pressure;
        settings.mesh.order = method.order;
        expect_forces_match_energy(sample, 3);
        expect_virial_matches_strain(sample);
    }
}

/// The fluid between walls. Its molecules cross the other faces of the box.
SampleSystem slab(WallPotential potential) {
    SampleSystem sample = fluid();
    Box& box = sample.state.box;
    for (Vec3& position : sample.state.positions) {
        position = box.wrapped(position + Vec3{0, 0, 0.42});
    }
    sample.settings.slab = {.has_walls = true, .potential = potential, .densities = {60, 110}};
    sample.system.wall_types = {1, 0};
    sample.system.energy_groups.names = {"rest", "wall0", "wall1"};
    return sample;
}

TEST(ReferenceSlab, ForcesAndVirialOfWallsAreDerivatives) {
    using enum WallPotential;
    for (const WallPotential potential : {nine_three, ten_four, twelve_six}) {
        SCOPED_TRACE(static_cast<int>(potential));
        SampleSystem sample = slab(potential);
        sample.settings.slab.linear_below = 0.1;
        sample.settings.slab.mesh_stretch = 2.5;
        sample.settings.coulomb.method = Electrostatics::pme;
        const Potential walls =
            ForceField(sample.system, sample.settings).compute(sample.state).potential;
        EXPECT_GT(std::abs(walls.group_pairs.at(1).lj_short_range), 1);
        expect_virial_matches_strain(sample);

        sample.settings.slab.linear_below = 0.3;
        sample.state.positions[0].z = -0.05;
        sample.state.positions[1].z = sample.state.box.c.z + 0.02;
        sample.settings.coulomb.method = Electrostatics::cutoff;
        expect_forces_match_energy(sample, 3);
    }
}

TEST(ReferenceSlab, ForcesOfTheDipoleCorrectionAreDerivatives) {
    SampleSystem sample = slab(WallPotential::twelve_six);
    sample.settings.coulomb.method = Electrostatics::pme;
    sample.settings.slab.mesh_stretch = 2;
    sample.settings.slab.corrects_dipole = true;
    expect_forces_match_energy(sample, 3);
}

TEST(ReferenceSlab, ChargedSheetsAttractAsInACapacitor) {
    SampleSystem sample;
    MoleculeType ions = chain_molecule(2);
    ions.exclusions.assign(2, {});
    ions.atoms[0].charge = 1;
    ions.atoms[1].charge = -1;
    sample.add(ions, 1);
    sample.system.wall_types = {0, 0};
    sample.system.energy_groups.names = {"rest", "wall0", "wall1"};
    sample.state.box = Box::rectangular(1, 1, 3);
    sample.state.positions = {{0.2, 0.3, 0.1}, {0.7, 0.1, 2.8}};
    sample.settings.coulomb = {.method = Electrostatics::pme, .cutoff = 0.49};
    sample.settings.van_der_waals.cutoff = 0.49;
    sample.settings.mesh = {{24, 24, 144}, 6};
    sample.settings.slab = {.has_walls = true, .mesh_stretch = 2, .corrects_dipole = true};
    const Evaluation result = ForceField(sample.system, sample.settings).compute(sample.state);
    EXPECT_NEAR(result.forces[0].z / units::coulomb, 2 * std::numbers::pi, 1e-3);
}

TEST(ReferencePotential, RockSaltHasItsMadelungEnergy) {
    SampleSystem sample;
    MoleculeType ions = chain_molecule(8);
    ions.exclusions.assign(8, {});
    sample.add(ions, 1);
    sample.state.box = Box::rectangular(2, 2, 2);
    for (int ion = 0; ion < 8; ++ion) {
        const int x = ion & 1, y = ion >> 1 & 1, z = ion >> 2;
        sample.system.molecule_types[0].atoms[ion].charge = (x + y + z) % 2 == 0 ? 1 : -1;
        sample.state.positions[ion] = {0.3 + x, 0.1 + y, 0.7 + z};
    }
    sample.settings.coulomb = {
        .method = Electrostatics::pme, .cutoff = 0.95, .ewald_tolerance = 1e-7};
    sample.settings.mesh = {{48, 48, 48}, 6};
    const Evaluation result = ForceField(sample.system, sample.settings).compute(sample.state);
    EXPECT_NEAR(result.potential.energies.potential() / (4 * units::coulomb), -1.7475646, 1e-5);
}

TEST(ReferencePotential, NamesTheInteractionBehindALargeForce) {
    SampleSystem sample = fluid();
    sample.system.intermolecular_terms = {{TermKind::harmonic_potential, {0, 3}, {0.1, 1e5}}};
    sample.state.positions[30] = sample.state.positions[7] + Vec3{0, 0.02, 0};
    const ForceField field(sample.system, sample.settings);
    const reference::StrongestForce clash = field.strongest_force_on(7, sample.state);
    EXPECT_EQ(clash.term, energy_term::lj_short_range);
    EXPECT_EQ(clash.atoms, (std::vector{7, 30}));
    const reference::StrongestForce spring = field.strongest_force_on(3, sample.state);
    EXPECT_EQ(spring.term, "Harmonic Pot.");
    EXPECT_EQ(spring.atoms, (std::vector{0, 3}));
}

TEST(ReferencePotential, IsNotANumberAtPositionsThatAreNot) {
    SampleSystem sample = fluid();
    sample.settings.coulomb.method = Electrostatics::pme;
    sample.state.positions[4].y = std::nan("");
    const Evaluation result = ForceField(sample.system, sample.settings).compute(sample.state);
    EXPECT_TRUE(std::isnan(result.potential.energies.potential()));
}

TEST(CellList, FindsEachPairOnce) {
    SampleSystem sample;
    sample.add(chain_molecule(5), 80);
    const State& state = sample.state;
    for (const double radius : {0.3, 1.24}) {
        const reference::CellList cells(state.box, state.positions, radius);
        std::vector<std::pair<int, int>> found, expected;
        for (int atom = 0; atom < size_of(state.positions); ++atom) {
            cells.for_each_partner(
                atom, [&](int other, Vec3) { found.emplace_back(std::minmax(atom, other)); });
            for (int other = atom + 1; other < size_of(state.positions); ++other) {
                const Vec3 separation = state.positions[atom] - state.positions[other];
                if (length(state.box.nearest_image(separation)) < radius)
                    expected.emplace_back(atom, other);
            }
        }
        std::ranges::sort(found);
        EXPECT_EQ(found, expected);
    }
}

TEST(MeshCorrections, AgreeWithTheClosedFormsAndReachTheirLimits) {
    const double beta = 3.1;
    for (double r = 0.1; r < 1.3; r += 0.01) {
        EXPECT_NEAR(ewald_correction(r * r, beta).energy, -std::erf(beta * r) / r, 1e-13);
        EXPECT_NEAR(dispersion_grid_correction(r * r, beta).energy,
                    (1 - dispersion_screening(beta * r)) / std::pow(r, 6), 1e-8);
    }
    const double root_pi = std::sqrt(std::numbers::pi);
    EXPECT_NEAR(ewald_correction(0, beta).force, -4 * std::pow(beta, 3) / (3 * root_pi), 1e-12);
    EXPECT_NEAR(dispersion_grid_correction(0, beta).force, std::pow(beta, 8) / 4, 1e-10);
}

}  // namespace
}  // namespace tessera::testing
