#include <algorithm>
#include <numbers>
#include <random>

#include "deck/samples.h"
#include "deck/topology.h"

namespace tessera::deck {
namespace {

using testing::DeckTexts;

MoleculeType molecule_of(const DeckTexts& texts, const std::vector<std::string>& overrides = {}) {
    return texts.load(overrides).system.molecule_types.at(0);
}

std::vector<double> parameter_of_each(const MoleculeType& molecule, int index) {
    std::vector<double> values;
    for (const Term& term : molecule.terms) values.push_back(term.parameters.at(index));
    return values;
}

DeckTexts edited(DeckTexts texts, const std::string& from, const std::string& to) {
    texts.topology = replaced(texts.topology, from, to);
    return texts;
}

const std::string chain = "[ bonds ]\n1 2 1 0.1 100\n2 3 1 0.2 100\n3 4 1 0.3 100\n";

TEST(Preprocessor, ExpandsMacrosAndFollowsConditions) {
    DeckTexts texts =
        small_deck("#include \"my parts/macros.itp\n",
                   "[bonds]\n1 2 gb_C1-C2\n1 3 1 0.1 FC*1.000000\n"
                   "#ifdef SOFT\n#include \"absent.itp\"\n#else\n"
                   "# ifndef FC\n#error no\n# endif\n1 4 1 \\\n 0.1 NESTED\n#endif\n");
    texts.mdp = "define = -DFC=500\ninclude = -Iother place -Ilibrary\ngen-vel = yes";
    texts.other_files = {{"my parts/macros.itp", "#define gb_C1 junk\n#include \"more.itp\"\n"},
                         {"library/more.itp", "#define gb_C1-C2 1 0.1 7\n#define NESTED FC\n"}};
    EXPECT_EQ(parameter_of_each(molecule_of(texts), 1), (std::vector{7.0, 500.0, 500.0}));
    EXPECT_TRUE(texts.read().problems.empty());
    EXPECT_TRUE(reports(texts.read({"define=-DSOFT -DFC=1"}),
                        "cannot find the included file 'absent.itp'; searched /"));
}

TEST(Preprocessor, AMissingForceFieldIsOneError) {
    DeckTexts texts = small_deck("#endif\n");
    texts.topology = "#include \"absent.ff/forcefield.itp\"\n#ifdef NEVER\n" + texts.topology;
    EXPECT_EQ(texts.read().count(Problem::Severity::error), 1);
}

TEST(Preprocessor, WarnsOfAnUnusedMacroOnlyIfItResemblesATestedOne) {
    DeckTexts texts = small_deck("", "#ifdef POSRES\n#endif\n#ifndef SOFT_WALL\n#endif\n");
    for (const std::string name : {"POSRE", "posres", "POSRSE", "POSRES_LIG", "SOFT_WAL"}) {
        texts.mdp = "gen-vel = yes\ndefine = -D" + name;
        EXPECT_TRUE(reports(texts.read(),
                            "run.mdp:2: warning: the topology does not use the macro " + name));
    }
    for (const std::string name : {"FLEXIBLE", "DIHRES", "POSRES_FC_LIPID=1 -DPOSRES"}) {
        const Deck deck = texts.read({"define=-D" + name});
        EXPECT_TRUE(reports(deck, "note: the topology does not use the macro"));
        EXPECT_EQ(deck.count(Problem::Severity::warning), 0) << name;
    }
    EXPECT_TRUE(texts.read({"define=-DPOSRES"}).problems.empty());
}

TEST(Preprocessor, EndsAnOpenBlockWithItsFile) {
    DeckTexts texts = small_deck("", "[ bonds ]\n#include \"open.itp\"\n3 4 1 0.1 3\n");
    texts.other_files["open.itp"] = "1 2 1 0.1 1\n#ifdef NEVER\n2 3 1 0.1 2\n";
    EXPECT_EQ(parameter_of_each(molecule_of(texts), 1), (std::vector{1.0, 3.0}));
    EXPECT_TRUE(reports(texts.read(), "open.itp:2: note: this block has no #endif"));
}

TEST(Preprocessor, StopsAtCyclesAndLimits) {
    DeckTexts cycle = small_deck("#include \"a.itp\"\n");
    cycle.other_files = {{"a.itp", "#include \"b.itp\""}, {"b.itp", "#include \"a.itp\""}};
    EXPECT_TRUE(reports(cycle.read(), "b.itp:1: error: include cycle"));

    DeckTexts deep = small_deck("#include \"0.itp\"\n");
    std::string doubling;
    for (int level = 0; level < 70; ++level) {
        const std::string name = std::to_string(level), next = std::to_string(level + 1);
        deep.other_files[name + ".itp"] = "#include \"" + next + ".itp\"";
        if (level < 30) doubling += "#define M" + name + " M" + next + " M" + next + "\n";
    }
    EXPECT_TRUE(reports(deep.read(), "limit of 64 levels"));
    EXPECT_TRUE(reports(small_deck(doubling + "M0\n").read(), "macros pass the limit"));
    EXPECT_TRUE(reports(edited(small_deck(), "M 1\n", "M 99999999999\n").read(),
                        "limit of 100000000 atoms"));
}

TEST(ForceField, CombinesByEachRule) {
    const auto mixed = [](const std::string& rule) {
        return edited(small_deck(), "1 2 yes", "1 " + rule + " yes")
            .load()
            .system.lennard_jones(0, 1);
    };
    EXPECT_DOUBLE_EQ(mixed("1").c6, std::sqrt(0.15));
    EXPECT_DOUBLE_EQ(mixed("1").c12, 0.6);
    EXPECT_NEAR(mixed("2").c6, 2.4 * std::pow(0.4, 6), 1e-15);
    EXPECT_NEAR(mixed("3").c12, 2.4 * std::pow(0.15, 6), 1e-15);
}

TEST(ForceField, KeepsOneRowForEachDistinctTypeInUse) {
    const DeckTexts alike = edited(small_deck("UNUSED 1 0 A 1 1\n"), "0.5 0.9", "0.3 0.4");
    EXPECT_EQ(alike.load().system.lennard_jones.types, 1);
    const DeckTexts apart =
        edited(alike, "[ moleculetype ]", "[ nonbond_params ]\nQ Q 1 1 1\n[ moleculetype ]");
    EXPECT_EQ(apart.load().system.lennard_jones.types, 2);
}

TEST(ForceField, ScalesGeneratedPairsButNotPairTypes) {
    const MoleculeType molecule =
        molecule_of(small_deck("[ nonbond_params ]\nQ P 1 1 3\n[ pairtypes ]\nP P 1 1 5\n",
                               "[ pairs ]\n1 2\n1 3 1\n1 4 1 1 7\n2 4 2 0.5 2 3 1 9\n"));
    EXPECT_EQ(parameter_of_each(molecule, 0), (std::vector{6.0, 20.0, 28.0, 36.0}));
    EXPECT_EQ(parameter_of_each(molecule, 2), (std::vector{-0.2, 0.2, -0.2, 3.0}));
}

TEST(ForceField, PrefersTheMostExactDihedralAndThenTheFirst) {
    const auto strengths = [](const std::string& types) {
        return parameter_of_each(
            molecule_of(small_deck("[ dihedraltypes ]\n" + types, "[ dihedrals ]\n1 2 3 4 1\n")),
            1);
    };
    EXPECT_EQ(strengths("X Q P X 9 0 1 1\nQ P Q P 9 0 2 1\nQ P Q P 9 0 3 2\n"),
              (std::vector{2.0, 3.0}));
    EXPECT_EQ(strengths("X X P Q 1 0 4 1\nP Q 1 0 5 1\n"), std::vector{4.0});
    EXPECT_EQ(strengths("P Q 1 0 5 1\nX X P Q 1 0 4 1\n"), std::vector{5.0});
    EXPECT_TRUE(strengths("P Q 9 180 0 2\n").empty());
}

TEST(ForceField, CountsARepeatedDihedralLineTwiceAndWarnsIfItIsUsed) {
    const std::string line = "P Q P Q 9 0 2 1\n", dihedral = "[ dihedrals ]\n4 3 2 1 9\n";
    const DeckTexts twice = small_deck("[ dihedraltypes ]\n" + line + line, dihedral);
    EXPECT_EQ(parameter_of_each(molecule_of(twice), 1), (std::vector{2.0, 2.0}));
    EXPECT_TRUE(reports(twice.read(), "topol.top:8: warning: this line repeats"));
    EXPECT_EQ(edited(twice, dihedral, "").read().count(Problem::Severity::warning), 0);

    const DeckTexts apart = edited(twice, line + line, line + "P P P P 9 0 1 1\n" + line);
    EXPECT_EQ(parameter_of_each(molecule_of(apart), 1), std::vector{2.0});
}

TEST(ForceField, ChoosesCmapsByResidueOrByNumber) {
    std::string types = "[ cmaptypes ]\n";
    int energy = 0;
    for (const char* names :
         {"P-* Q-GLY P-GLY Q-GLY P-*", "P-* Q-RES P-RES Q-RES P-*", "P Q P Q P"}) {
        types += names + std::string(" 1 4 4");
        ++energy;
        for (int point = 0; point < 16; ++point) types += " " + std::to_string(energy);
        types += "\n";
    }
    const DeckTexts texts = small_deck(types, "[ cmap ]\n1 2 3 4 5 1\n", 5);
    const auto chosen = [&](const std::string& from, const std::string& to) {
        return edited(texts, from, to).load().system.cmaps.at(0).energies.at(0);
    };
    EXPECT_EQ(chosen("5 P 1 RES", "5 P 2 ALA"), 2);
    EXPECT_EQ(chosen(" 1 RES", " 1 GLY"), 1);
    EXPECT_EQ(chosen("3 P 1 RES", "3 P 1 ALA"), 3);
    EXPECT_EQ(chosen("4 5 1\n", "4 5 1 1\n"), 1);
    EXPECT_TRUE(reports(edited(texts, "4 5 1\n", "4 5 1 4\n").read(), "there is no CMAP type 4"));
    EXPECT_TRUE(reports(edited(texts, "1 2 3 4 5", "2 1 3 4 5").read(), "of Q-RES P-RES P-RES"));
}

// The expected orders are those of grompp 2026.3.
TEST(ForceField, OrdersImpropersAsLeapDoesWhileTheMacroIsDefined) {
    const DeckTexts texts = small_deck(
        "#define _FF_AMBER_LEAP_ATOM_REORDERING\n[ dihedraltypes ]\nX X P Q 4 180 1 2\nQ Q Q P 4 "
        "180 1 2\n",
        "[ dihedrals ]\n5 1 3 2 4\n7 1 3 4 4 180 9 2\n6 5 1 7 4\n8 6 4 1 4\n8 2 6 3 4\n"
        "#undef _FF_AMBER_LEAP_ATOM_REORDERING\n7 3 5 8 4\n",
        8);
    std::vector<int> orders;
    for (const Term& term : molecule_of(texts).terms) {
        orders.push_back(0);
        for (int at = 0; at < 4; ++at) orders.back() = 10 * orders.back() + term.atoms[at] + 1;
    }
    EXPECT_EQ(orders, (std::vector{5132, 1734, 1756, 1468, 3628, 7358}));
}

TEST(Topology, SkipsNoFieldInSilence) {
    const DeckTexts texts =
        small_deck("[ nonbond_params ]\nP Q 1 0.2 0.7\n", chain + "[ exclusions ]\n1 4\n");
    const std::string ignored = "note: text after the last field is ignored";
    const std::vector<std::array<std::string, 3>> cases = {
        {"0.5 0.8", " 9", "2: error: Tessera does not support a repulsion power of 9"},
        {"0.5 0.8", " 12 1", ignored},
        {"A 0.3 0.4", " 7", ignored},
        {"0.2 0.7", " 7", "warning: as in GROMACS, this line is skipped"},
        {"M 2", " 3", ignored},
        {"1 P 1 RES A 1", " 0.5 12 Q 0 16", "note: state B is ignored"},
        {"1 P 1 RES A 1", " 0 0.5 12", "warning: '12' after the mass is no atom type"},
        {"[ bonds ]", " 1 3 1", ignored},
        {"0.1 100", " C-C", ignored},
        {"[ exclusions ]\n1 4", " ring", ignored},
        {"M 1", " 000", ignored},
    };
    for (const auto& [line, more, message] : cases)
        EXPECT_TRUE(reports(edited(texts, line + "\n", line + more + "\n").read(), message))
            << line;
}

TEST(Topology, ReadsNumbersAsGromppDoes) {
    DeckTexts texts = small_deck("", "[ bonds ]\n1 2 1.0 0.1+100\n2 3 2. 0.2 200,\n");
    texts =
        edited(edited(edited(texts, "M 2", "M 2.0"), "M 1", "M 1.00"), "0.5 0.8", "0.5 0.8 12.0");
    EXPECT_EQ(parameter_of_each(molecule_of(texts), 1), (std::vector{100.0, 200.0}));
    // GROMACS would read 1.5 and 2 here, which nobody means.
    EXPECT_TRUE(reports(edited(texts, "+100", " 1.5D5").read(), "'1.5D5' is not a number"));
    EXPECT_TRUE(reports(edited(texts, "M 2.0", "M 2.5").read(), "'2.5' is not a whole number"));
}

TEST(Molecule, ExcludesAcrossChemicalBondsOnly) {
    using Lists = std::vector<std::vector<int>>;
    EXPECT_EQ(molecule_of(small_deck("", chain)).exclusions,
              (Lists{{1, 2}, {0, 2, 3}, {0, 1, 3}, {1, 2}}));
    const std::string loose =
        "[ bonds ]\n1 2 6 0.1 1\n[ constraints ]\n2 3 2 0.1\n[ exclusions ]\n4 1 4\n";
    EXPECT_EQ(molecule_of(small_deck("", loose)).exclusions, (Lists{{3}, {}, {}, {0}}));
}

TEST(Molecule, ConstrainsHydrogensByName) {
    const DeckTexts texts = edited(edited(small_deck("", chain), "1 P 1 RES A", "1 P 1 RES 1H"),
                                   "4 Q 1 RES A", "4 Q 1 RES Hg");
    const MoleculeType molecule = molecule_of(texts, {"constraints=h-bonds"});
    ASSERT_EQ(molecule.constraints.size(), 1);
    EXPECT_EQ(molecule.constraints[0].length, 0.3);
    EXPECT_EQ(molecule.terms.size(), 2);
    EXPECT_TRUE(molecule_of(texts, {"constraints=all-bonds"}).terms.empty());
}

TEST(Molecule, KeepsOneConstraintForEachPair) {
    const auto twice = [](const std::string& length) {
        return small_deck("", "[ constraints ]\n1 2 1 0.1\n2 1 2 " + length + "\n");
    };
    EXPECT_EQ(molecule_of(twice("0.1")).constraints.size(), 1);
    EXPECT_TRUE(reports(twice("0.2").read(), "constrained twice to atom 1, at different lengths"));
}

TEST(Molecule, RepartitionsMassesAlsoInRigidWater) {
    const MoleculeType water =
        testing::load_input("water", {"mass-repartition-factor=3"}).system.molecule_types.at(0);
    EXPECT_DOUBLE_EQ(water.atoms[0].mass, 15.9994 - 4 * 1.008);
    EXPECT_DOUBLE_EQ(water.atoms[2].mass, 3 * 1.008);
    const DeckTexts light = edited(small_deck("", chain), "1 P 1 RES A 1", "1 P 1 RES A 1 0.5 2");
    EXPECT_EQ(molecule_of(light, {"mass-repartition-factor=3"}).atoms[1].mass, 12);
    EXPECT_TRUE(
        reports(light.read({"mass-repartition-factor=5"}), "would leave A lighter than 10"));
}

DeckTexts with_sites(const std::string& directives) {
    DeckTexts texts = small_deck("V 0 0 D 0 0\n", "4 V 1 RES A 1\n5 V 1 RES A 1\n" + directives, 3);
    texts.coordinates = small_deck("", "", 5).coordinates;
    return texts;
}

// The expected values are those of grompp 2022.5.
TEST(Sites, DerivesParametersAndDropsWhatTheyHoldConstant) {
    const MoleculeType molecule = molecule_of(
        with_sites("[ bonds ]\n1 2 1 0.15 9\n1 3 1 0.13 9\n1 4 1 0.1 9\n1 5 1 0.1 9\n"
                   "[ angles ]\n2 1 3 1 112 9\n4 1 2 1 105 9\n4 1 3 1 115 9\n5 1 2 1 120 9\n"
                   "[ virtual_sites3 ]\n4 1 2 3 -4\n5 1 2 3 -3\n"));
    ASSERT_EQ(molecule.sites.size(), 2);
    EXPECT_NEAR(molecule.sites[0].parameters[0], -0.323484345, 1e-8);
    EXPECT_NEAR(molecule.sites[0].parameters[1], -0.464913319, 1e-8);
    EXPECT_NEAR(molecule.sites[0].parameters[2], 4.35152017, 1e-8);
    EXPECT_NEAR(molecule.sites[1].parameters[1], -0.0866025404, 1e-8);
    EXPECT_EQ(molecule.terms.size(), 6);
    EXPECT_EQ(molecule.exclusions[4], (std::vector{0, 1, 2, 3}));
}

TEST(Sites, AreOrderedAfterTheirParents) {
    const MoleculeType molecule =
        molecule_of(with_sites("[ dummies2 ]\n4 5 1 1 0.25\n[ virtual_sitesn ]\n5 2 1 2 3\n"));
    EXPECT_EQ(molecule.sites.at(0).parameters, (std::vector{0.3, 0.4, 0.3}));
    EXPECT_EQ(molecule.sites.at(1).parameters, (std::vector{0.75, 0.25}));
    EXPECT_TRUE(reports(with_sites("[ virtual_sites1 ]\n4 5 1\n5 4 1\n").read(), "cycle of sites"));
    EXPECT_TRUE(reports(with_sites("[ virtual_sites1 ]\n4 1 1\n").read(),
                        "does not support fixed dummy particles: atom 5 (A) of M has mass 0, but "
                        "is not a virtual site"));
}

TEST(Topology, ReadsTermsBetweenMolecules) {
    DeckTexts texts =
        edited(small_deck("[ angletypes ]\nP Q P 1 90 5\n"), "M 1\n",
               "m 1\nM 0\nM 1\n[ intermolecular_interactions ]\n[ angles ]\n1 6 7 1\n");
    texts.coordinates = small_deck("", "", 8).coordinates;
    const Term angle = texts.load().system.intermolecular_terms.at(0);
    EXPECT_EQ(angle.atoms, (std::array{0, 5, 6, 0, 0}));
    EXPECT_DOUBLE_EQ(angle.parameters[0], std::numbers::pi / 2);
    texts.topology += "[ bonds ]\n1 5 1 0.1 1\n";
    EXPECT_TRUE(reports(texts.read(), "cannot act between molecules"));
}

TEST(Topology, ListsEveryProblemWithItsLine) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"5 Z 1 RES A 1", "unknown atom type 'Z'"},
        {"9 P 1 RES A 1", "atoms must be numbered in order"},
        {"[ bond ]", "unknown directive [ bond ]; did you mean 'bonds'?"},
        {"[ atomtypes ]", "[ atomtypes ] must come before the first [ moleculetype ]"},
        {"[ bonds ]", ""},
        {"1 2 1", "no parameters here or in the force field for [ bonds ] type 1 of P Q"},
        {"1 2 1 0,15 100", "'0,15' has a comma"},
        {"1 2 1 0.15 NaN", "'NaN' is not a finite number"},
        {"1 2 1 0.15", "[ bonds ] type 1 (harmonic) takes 2 parameters, not 1"},
        {"1 2 1 0.15 FC", "'FC' is neither a number nor a macro"},
        {"1 7 1 0.15 100", "atom 7 is out of range"},
        {"1 1 1 0.15 100", "atom 1 is named twice"},
        {"1 2 12", "[ bonds ] has no function type 12"},
        {"1 2 8 0.5 1", "0.5 is not the number of a table"},
        {"[ polarization ]", ""},
        {"1 2 1 0.001", "Tessera does not support [ polarization ]"},
        {"#endif", "#endif has no #ifdef"},
    };
    std::string lines;
    for (const auto& [line, message] : cases) lines += line + "\n";
    const Deck deck = small_deck("", lines).read();
    int number = 12;
    for (const auto& [line, message] : cases) {
        const std::string place = "topol.top:" + std::to_string(++number) + ": error: ";
        EXPECT_EQ(static_cast<bool>(reports(deck, place + message)), !message.empty())
            << line << testing::problems_of(deck);
    }
}

bool is_sound(const MoleculeType& molecule, int types) {
    const auto is_atom = [&](int atom) { return atom >= 0 && atom < std::ssize(molecule.atoms); };
    const auto is_finite = [](double value) { return std::isfinite(value); };
    bool sound = molecule.exclusions.size() == molecule.atoms.size();
    for (const Atom& atom : molecule.atoms)
        sound &= atom.type >= 0 && atom.type < types && atom.mass >= 0;
    for (const Term& term : molecule.terms) {
        sound &= std::ranges::all_of(term.atoms, is_atom) &&
                 std::ranges::all_of(term.parameters, is_finite);
    }
    for (const VirtualSite& site : molecule.sites) {
        sound &= std::ranges::all_of(site.parents, is_atom) &&
                 std::ranges::all_of(site.parameters, is_finite);
    }
    return sound;
}

TEST(Topology, WithAnyWordChangedIsRefusedOrSound) {
    const std::string text =
        with_sites(
            "[ bonds ]\n1 2 1 0.15 9\n1 3 1 0.13 9\n1 4 1 0.1 9\n[ pairs ]\n2 3 1\n"
            "[ angles ]\n2 1 3 1 112 9\n4 1 2 1 105 9\n4 1 3 1 115 9\n[ exclusions ]\n1 5\n"
            "[ virtual_sites3 ]\n4 1 2 3 4\n[ virtual_sitesn ]\n5 3 1 1 4 2\n")
            .topology;
    const Words words = split(text);
    const Words strangers{"", "\n", "-1", "0", "1e308", "nan", "2000000000", "X", "[", ";", "\\"};
    std::mt19937 random(1);
    int accepted = 0;
    for (int trial = 0; trial < 5000; ++trial) {
        const Words& source = trial % 2 == 0 ? words : strangers;
        const std::string_view old_word = words[random() % words.size()];
        Problems problems;
        TextFile file{problems.place_of("topol.top"), text};
        file.text.replace(old_word.data() - text.data(), old_word.size(),
                          source[random() % source.size()]);
        const System system = read_topology(file, {}, problems).system;
        if (problems.error_count() > 0) continue;
        ++accepted;
        ASSERT_TRUE(is_sound(system.molecule_types.at(0), system.lennard_jones.types)) << file.text;
    }
    EXPECT_GT(accepted, 100);
}

TEST(Topology, PassesOverWhatNoMoleculeUses) {
    const DeckTexts texts = small_deck(
        "[ moleculetype ]\nSpare 1\n[ atoms ]\n1 P 1 R A 1\n2 P 1 R A 1\n"
        "[ polarization ]\n1 2 1 0.1\n",
        "[ distance_restraints ]\n1 2 1 0 1 0 1 2 1\n");
    EXPECT_EQ(texts.load().system.molecule_types.size(), 1);
}

TEST(Topology, WarnsOfWhatWouldQuietlySpoilARun) {
    const DeckTexts stiff = small_deck("", "[ bonds ]\n1 2 1 0.1 400000\n");  // a period of 26 fs
    EXPECT_EQ(stiff.read({"dt=0.005"}).count(Problem::Severity::warning), 0);
    EXPECT_TRUE(reports(stiff.read({"dt=0.006"}), "warning: the time step dt = 0.006 is too long"));
    EXPECT_TRUE(
        reports(small_deck("P 12 0.5 A 0.2 0.4\n").read(), "warning: atom type P is redefined"));
    EXPECT_TRUE(reports(small_deck("#define A_B\n#ifdef A_B ; why\n#endif\n").read(),
                        "warning: as in GROMACS, the text after A_B"));
    EXPECT_TRUE(reports(edited(small_deck(), "3 P 1 RES A", "3 P 1 RES B").read(),
                        "conf.gro:5: warning: atom 3 is named A here but B in the topology"));
}

}  // namespace
}  // namespace tessera::deck
