// What the readers make of free-energy decks. tpr_test.cpp compares them with grompp.
#include <gmock/gmock.h>

#include <numbers>

#include "output/fingerprint.h"
#include "samples.h"

namespace tessera::deck {
namespace {

using testing::DeckTexts;
using ::testing::ElementsAre;

const std::string one_lambda = "free-energy = yes\ninit-lambda = 0.25\n";
const std::string two_vectors =
    "free-energy = yes\ninit-lambda-state = 1\ncoul-lambdas = 0 1 1\nvdw-lambdas = 0 0.5 1\n";

DeckTexts with(const std::string& mdp, DeckTexts texts = small_deck()) {
    texts.mdp = mdp;
    return texts;
}

/// The first atom goes from type P to type Q.
DeckTexts hybrid(const std::string& force_field, const std::string& molecule) {
    DeckTexts texts = with(one_lambda, small_deck(force_field, molecule));
    texts.topology = replaced(texts.topology, "1 P 1 RES A 1\n", "1 P 1 RES A 1 0.5 12 Q\n");
    return texts;
}

FreeEnergySettings free_energy_of(const std::string& mdp) {
    return with(mdp).load().settings.free_energy;
}

TEST(Lambdas, PartsWithoutAVectorFollowTheRemainingOne) {
    const FreeEnergySettings settings = free_energy_of(two_vectors + "fep-lambdas = 0.1 0.2 0.3");
    EXPECT_THAT(lambdas_at(settings, 0).values, ElementsAre(0.2, 0.2, 1, 0.5, 0.2, 0.2, 0.2));
    EXPECT_THAT(settings.is_separate, ElementsAre(true, false, true, true, false, false, false));
    EXPECT_EQ(lambdas_at(free_energy_of(two_vectors), 0)[LambdaPart::bonded], 0);
    EXPECT_THAT(free_energy_of(one_lambda).is_separate,
                ElementsAre(true, false, false, false, false, false, false));
}

TEST(Lambdas, OneLambdaSoftensTheChargesToo) {
    const std::string soft = "sc-alpha = 0.5\nsc-sigma = 0.25\n";
    const SoftCore of_one = free_energy_of(one_lambda + soft).soft_core;
    EXPECT_TRUE(of_one.coulomb);
    EXPECT_EQ(of_one.least_sigma, 0.25);
    const SoftCore of_two = free_energy_of(two_vectors + soft).soft_core;
    EXPECT_FALSE(of_two.coulomb);
    EXPECT_EQ(of_two.least_sigma, 0);
    EXPECT_EQ(free_energy_of(one_lambda).soft_core.form, SoftCore::Form::none);
    EXPECT_TRUE(free_energy_of(two_vectors + "sc-function = gapsys").soft_core.coulomb);
}

TEST(Lambdas, EnergiesAreMeasuredWheneverDhdlIsWritten) {
    const Settings often = with(one_lambda + "nstdhdl = 30").load().settings;
    EXPECT_EQ(often.output.measure_interval, 30);
    EXPECT_EQ(often.output.energy_interval, 1020);
    EXPECT_EQ(free_energy_of(one_lambda + "nstdhdl = 150").dhdl_interval, 200);
}

TEST(Lambdas, BadSettingsAreRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"free-energy = yes", "free-energy = yes: set init-lambda-state or init-lambda"},
        {"free-energy = expanded", "free-energy = expanded: Tessera does not support this"},
        {two_vectors + "init-lambda = 0", "init-lambda = 0: it contradicts init-lambda-state"},
        {"free-energy = yes\ninit-lambda-state = 2\nfep-lambdas = 0 1", "the states are 0 to 1"},
        {two_vectors + "bonded-lambdas = 0 1", "bonded-lambdas = 0 1: it must have 3 values"},
        {two_vectors + "mass-lambdas = 0 -1 1", "it must be zero or more"},
        {replaced(two_vectors, "0.5 1", "0.5 2") + "sc-alpha = 1", "no value may exceed 1"},
        {replaced(two_vectors, "0 1 1", "0 0.5 1") + "sc-alpha = 1", "sc-coul = no: state 1"},
        {one_lambda + "sc-alpha = 1\nsc-power = 3", "sc-power = 3: it must be 1 or 2"},
        {one_lambda + "sc-alpha = 1\nsc-r-power = 48", "sc-r-power = 48: Tessera supports only 6"},
        {one_lambda + "sc-alpha = 1\ndelta-lambda = 0.1\nnsteps = 9", "lambda leaves the range"},
        {one_lambda + "separate-dhdl-file = no\ndh-hist-size = 9", "does not support histograms"},
        {one_lambda + "couple-moltype = N", "couple-moltype = N: [ molecules ] has none"},
    };
    for (const auto& [mdp, message] : cases) EXPECT_TRUE(reports(with(mdp).read(), message));
}

TEST(StateB, IsReadOnlyForFreeEnergy) {
    const DeckTexts texts = hybrid("", "[ angles ]\n1 2 3 1 0 0 90 40\n");
    const MoleculeType on = texts.load().system.molecule_types[0];
    EXPECT_EQ(on.atoms[0].state_b(), on.atoms[1].state_a());
    EXPECT_FALSE(on.atoms[2].in_state_b);
    ASSERT_EQ(on.terms.size(), 1u);
    EXPECT_DOUBLE_EQ(on.terms[0].in_state_b.value()[0], std::numbers::pi / 2);

    const MoleculeType off = texts.load({"free-energy=no"}).system.molecule_types[0];
    EXPECT_FALSE(off.atoms[0].in_state_b);
    EXPECT_TRUE(off.terms.empty());
}

TEST(StateB, PairsDependOnLambdaThroughTheirAtomsOrTheirParameters) {
    const std::vector<Term> pairs =
        hybrid("", "[ pairs ]\n1 4 1 0.3 1\n2 3 1\n2 4 1 0.3 1 0.3 2\n1 3 2 1 1 1 0.3 1\n")
            .load()
            .system.molecule_types[0]
            .terms;
    EXPECT_DOUBLE_EQ(pairs[0].parameters[2], -0.2);
    EXPECT_DOUBLE_EQ(pairs[0].in_state_b.value()[2], 0.2);
    EXPECT_FALSE(pairs[1].in_state_b);
    EXPECT_EQ(pairs[2].in_state_b.value()[1], 2 * pairs[2].parameters[1]);
    EXPECT_FALSE(pairs[3].in_state_b);
}

TEST(StateB, SaysWhatItCannotPerturb) {
    const std::string dihedral = "[ dihedrals ]\n1 2 3 4 9\n";
    const std::vector<std::array<std::string, 3>> cases = {
        {"", "[ dihedrals ]\n1 2 3 4 1 0 5 2 0 5 3\n", "error: the multiplicity must be the same"},
        {"", "[ angles ]\n1 2 3 10 90 5 90 6\n", "(restricted bending) cannot be perturbed"},
        {"", "[ constraints ]\n1 2 1 0.1 0\n", "does not support flexible constraints"},
        {"", "[ bonds ]\n1 2 1 0.1 5\n", "note: a line with perturbed atoms gives only state A"},
        {"[ bondtypes ]\nP Q 1 0.1 5\n", "[ bonds ]\n1 2 1\n", "warning: in state B there are no"},
        {"[ bondtypes ]\nP Q 7 1 5\nQ Q 7 1 6\n", "[ bonds ]\n1 2 7\n",
         "warning: [ bonds ] type 7 (FENE) cannot be perturbed"},
        {"[ dihedraltypes ]\nP Q P Q 9 0 1 1\n", dihedral, "error: in state B there are no"},
        {"[ dihedraltypes ]\nP Q P Q 9 0 1 1\nP Q P Q 9 0 1 2\nQ Q P Q 9 0 1 1\n", dihedral,
         "error: a dihedral type of several lines cannot change"},
    };
    for (const auto& [force_field, molecule, message] : cases)
        EXPECT_TRUE(reports(hybrid(force_field, molecule).read(), message));

    DeckTexts texts = hybrid("[ pairtypes ]\nP P 1 0.3 0.1\n", "[ pairs ]\n1 3 1\n");
    texts.topology = replaced(texts.topology, "1 2 yes", "1 2 no");
    EXPECT_TRUE(reports(texts.read(), "in state B: no parameters here or in [ pairtypes ]"));

    texts = hybrid("", "");
    EXPECT_TRUE(reports(texts.read({"couple-moltype=M"}), "the topology already gives"));
    EXPECT_TRUE(reports(texts.read({"mass-repartition-factor=2"}), "another mass in state B"));
    texts.topology = replaced(texts.topology, "12 Q\n", "12 Q 0 0\n");
    EXPECT_TRUE(reports(texts.read(), "has mass 0 in state B"));
}

TEST(StateB, BelongsToTheFingerprint) {
    const auto print_of = [](const std::string& bond) {
        const Deck deck = hybrid("", "[ bonds ]\n1 2 1 " + bond + "\n").load();
        return output::fingerprint_of(deck.system, deck.settings);
    };
    EXPECT_THAT(output::differences(print_of("0.1 5 0.2 5"), print_of("0.1 5 0.3 5")),
                ElementsAre("the terms of state B changed"));
}

}  // namespace
}  // namespace tessera::deck
