#include "output/whole_molecules.h"

#include <gtest/gtest.h>

#include <random>

#include "output/toy.h"

namespace tessera::output {
namespace {

using Positions = std::vector<Vec3>;

const Box cube = Box::rectangular(3, 3, 3);

System one_molecule(int atoms, std::vector<Term> terms) {
    return {.molecule_types = {{.atoms = std::vector<Atom>(atoms), .terms = std::move(terms)}},
            .blocks = {{0, 1}}};
}

/// Whatever images the atoms come in, they are written as `frame` has them.
void expect_written_as(const State& frame, const System& system, const State& input) {
    std::mt19937 random(1);
    const auto boxes = [&] { return static_cast<double>(random() % 21) - 10; };
    for (const bool may_be_periodic : {false, true}) {
        Positions written = frame.positions;
        for (Vec3& atom : written) atom += frame.box.cartesian({boxes(), boxes(), boxes()});
        WholeMolecules(system, may_be_periodic, input).apply(frame.box, written);
        for (std::size_t atom = 0; atom < written.size(); ++atom) {
            EXPECT_LT(length(written[atom] - frame.positions[atom]), 1e-12) << atom;
        }
    }
}

State along_x(const std::vector<double>& places) {
    State state{.box = cube};
    for (const double x : places) state.positions.push_back({x, 1, 1});
    return state;
}

const std::vector<Term> two_chains = {{TermKind::harmonic_bond, {0, 1}},
                                      {TermKind::harmonic_bond, {1, 2}},
                                      {TermKind::harmonic_bond, {3, 4}}};

TEST(WholeMolecules, AnyImagesGiveTheSameWholeMolecules) {
    expect_written_as(testing::toy_state(), testing::toy_system(), testing::toy_state());
}

TEST(WholeMolecules, ARingThroughTheBoxIsWrappedAtomByAtom) {
    const State wrapped = along_x({1.75, 2.25, 2.75, 0.25, 0.75, 1.25});
    for (const TermKind kind : {TermKind::harmonic_bond, TermKind::harmonic_potential}) {
        std::vector<Term> ring(6);
        for (int bead = 0; bead < 6; ++bead) ring[bead] = {kind, {bead, (bead + 1) % 6}};
        expect_written_as(wrapped, one_molecule(6, ring), wrapped);
    }
}

TEST(WholeMolecules, EveryKindOfConnectionJoinsChains) {
    const State whole = along_x({0.2, 1.2, 2.2, -0.1, -0.5});
    const State broken = along_x({0.2, 1.2, 2.2, 2.9, 2.5});
    for (const TermKind kind : {TermKind::harmonic_potential, TermKind::restraint_bond,
                                TermKind::pair, TermKind::harmonic_angle}) {
        System system = one_molecule(5, two_chains);
        system.molecule_types[0].terms.push_back({kind, {0, 3, 4}});
        expect_written_as(whole, system, broken);
    }
}

TEST(WholeMolecules, ARestraintAcrossHalfTheBoxBreaksNoChain) {
    System system = one_molecule(3, {two_chains[0], two_chains[1]});
    system.molecule_types[0].terms.push_back({TermKind::harmonic_potential, {0, 2}});
    expect_written_as(along_x({-0.2, 0.8, 1.8}), system, along_x({0, 1, 2}));
}

TEST(WholeMolecules, IntermolecularTermsJoinMolecules) {
    System system = one_molecule(1, {});
    system.blocks = {{0, 4}};
    system.intermolecular_terms = {{TermKind::harmonic_potential, {1, 3}}};
    expect_written_as(along_x({2.9, 0.3, 0.1, -0.1}), system, along_x({2.9, 0.3, 0.1, 2.9}));
}

TEST(WholeMolecules, ASlabWithoutBondsStaysWhereItWasInABoxThatGrows) {
    State input{.box = cube}, frame{.box = Box::rectangular(3.3, 3.3, 3)};
    for (int row = 0; row < 6; ++row) {
        for (int column = 0; column < 6; ++column) {
            input.positions.push_back({0.5 * column, 0.5 * row, -0.2});
            frame.positions.push_back({0.55 * column - 0.02, 0.55 * row + 0.01, -0.21});
        }
    }
    expect_written_as(frame, one_molecule(36, {}), input);
}

TEST(WholeMolecules, AComplexWithoutBondsDriftsAndTurnsAsOne) {
    const System system = one_molecule(5, two_chains);
    const State input = along_x({1.0, 1.8, 2.6, 3.0, 3.6});
    expect_written_as(input, system, input);
    expect_written_as(along_x({2.3, 3.1, 3.9, 4.3, 4.9}), system, input);
    expect_written_as(along_x({2.6, 1.8, 1.0, 0.6, 0.0}), system, input);
}

}  // namespace
}  // namespace tessera::output
