#include "deck/groups.h"
#include "deck/samples.h"
#include "testing/folders.h"

namespace tessera::deck {
namespace {

using testing::DeckTexts;

const std::string two_atoms =
    "title\n2\n"
    "    1RES      A99999   1.000 -20.500 100.250  0.1000 -0.2000  0.3000\n"
    "    1RES      A    0-100.000-200.000   3.000  1.0000  2.0000  3.0000\n"
    "   4.0   5.0   6.0\n";

Deck with_gro(const std::string& text) {
    DeckTexts texts = small_deck("", "", 2);
    texts.coordinates = text;
    return texts.read();
}

TEST(Gro, GivesTheSameStateHoweverItIsSaved) {
    std::string wide_characters = "\xFF\xFE";
    for (const char letter : two_atoms) wide_characters += {letter, '\0'};
    for (const std::string& text :
         {two_atoms, "\xEF\xBB\xBF" + two_atoms, replaced(two_atoms, "\n", "\r\n"),
          replaced(two_atoms, "\n", "\r"), replaced(two_atoms, "title", ""), wide_characters,
          replaced(two_atoms, "6.0\n", "6.0 nm"), two_atoms + two_atoms}) {
        const Deck deck = with_gro(text);
        EXPECT_EQ(testing::problems_of(deck), "");
        EXPECT_EQ(deck.state.positions, (std::vector<Vec3>{{1, -20.5, 100.25}, {-100, -200, 3}}));
        EXPECT_EQ(deck.state.velocities, (std::vector<Vec3>{{0.1, -0.2, 0.3}, {1, 2, 3}}));
        EXPECT_EQ(deck.state.box, Box::rectangular(4, 5, 6));
    }
}

TEST(Gro, ReadsWideFieldsAndStraightensASkewedBox) {
    const std::vector<Vec3> positions{{0.1234567891, 2, 3}, {4, 5, -6}};
    const Deck deck = with_gro(testing::gro_text(positions, {{4, 0, 0}, {3, 5, 0}, {2, 4, 6}}));
    EXPECT_EQ(deck.state.positions, positions);
    EXPECT_EQ(deck.state.box, (Box{{4, 0, 0}, {-1, 5, 0}, {-1, -1, 6}}));
}

TEST(Gro, ReadsTheBoxAsGromppDoes) {
    for (const std::string more : {" 90 90 90", " 0", " 0 0 1 0 1", " 90.0 90.0 90.0 P 1"}) {
        const Deck deck = with_gro(replaced(two_atoms, "6.0\n", "6.0" + more));
        EXPECT_TRUE(reports(deck, "conf.gro:5: note: as in GROMACS, the box is rectangular"));
        EXPECT_EQ(deck.state.box, Box::rectangular(4, 5, 6));
    }
    EXPECT_EQ(with_gro(replaced(two_atoms, "6.0\n", "6.0 0 0 0 0-1.0-2.0")).state.box,
              (Box{{4, 0, 0}, {0, 5, 0}, {-1, -2, 6}}));
}

TEST(G96, GivesTheFirstFrameInFullOrReducedForm) {
    const auto with_g96 = [](const std::string& text) {
        const testing::ScratchFolder folder;
        return read({.mdp = folder.write("a.mdp", ""),
                     .topology = folder.write("a.top", small_deck("", "", 2).topology),
                     .coordinates = folder.write("a.g96", text)});
    };
    const std::string label = "    1 RES   A          1";
    const std::string positions = "POSITION\n# a comment\n" + label +
                                  "    1.000000001    2.000000000    3.000000000\n" + label +
                                  "-1000.000000000-2000.000000000    6.000000000\nEND\n";
    const std::string velocities =
        "VELOCITY\n" + label + " 0.1 0.2 0.3\n" + label + " 1 2 3\nEND\n";
    const std::string box = "BOX\n 4 5 6 0 0 1 0 -1 2\nEND\n";
    const std::string full =
        "TITLE\nBOX\nEND\nTIMESTEP\n 0 0.0\nEND\n" + positions + velocities + box;
    const std::string reduced =
        replaced(replaced(replaced(full, label, ""), "TION", "TIONRED"), "CITY", "CITYRED");
    for (const std::string& text : {full, reduced, full + replaced(full, " 4 5 6", " 7 7 7")}) {
        const Deck deck = with_g96(text);
        EXPECT_EQ(testing::problems_of(deck), "");
        EXPECT_EQ(deck.state.positions,
                  (std::vector<Vec3>{{1.000000001, 2, 3}, {-1000, -2000, 6}}));
        EXPECT_EQ(deck.state.velocities, (std::vector<Vec3>{{0.1, 0.2, 0.3}, {1, 2, 3}}));
        EXPECT_EQ(deck.state.box, (Box{{4, 0, 0}, {1, 5, 0}, {-1, 2, 6}}));
    }
    EXPECT_TRUE(reports(with_g96(positions), "no BOX block"));
    EXPECT_TRUE(reports(with_g96(replaced(full, " A ", " B ")), "is named B here"));
    EXPECT_TRUE(reports(with_g96(replaced(full, label + " 1 2 3\n", "")), "but 1 velocities"));
}

TEST(Restraints, NeedOnlyTheRestrainedAtomsFromTheirFile) {
    const auto with_file = [](const std::string& text, const std::string& restrained,
                              const std::string& mdp = "") {
        DeckTexts texts = small_deck("", "[ position_restraints ]\n" + restrained + " 1 9 9 9\n");
        texts.mdp = mdp;
        texts.other_files["restraint.gro"] = text;
        return texts.read();
    };
    const Deck fewer = with_file(two_atoms, "2");
    EXPECT_TRUE(reports(fewer, "warning: this file has 2 atoms, but the topology has 4"));
    EXPECT_EQ(fewer.system.restraint_positions,
              (std::vector<Vec3>{{1, -20.5, 100.25}, {-100, -200, 3}, {}, {}}));
    EXPECT_TRUE(reports(with_file(two_atoms, "3"), "error: this file has 2 atoms, but atom 3 is"));
    const Deck more = with_file(small_deck("", "", 6).coordinates, "4");
    EXPECT_TRUE(reports(more, "warning: this file has 6 atoms"));
    EXPECT_EQ(more.system.restraint_positions.size(), 4);

    const std::string whole = small_deck().coordinates;
    const std::string no_box = whole.substr(0, whole.rfind('\n', whole.size() - 2) + 1);
    for (const std::string& text : {replaced(whole, " A", " B"), no_box, no_box + "0 0 0\n"}) {
        const Deck deck = with_file(text, "1");
        EXPECT_EQ(deck.count(Problem::Severity::note), deck.problems.size())
            << testing::problems_of(deck);
    }
    EXPECT_TRUE(reports(with_file(no_box, "1", "refcoord-scaling = com"), "needs a valid box"));
}

TEST(Restraints, AMissingFileIsAnErrorEvenIfNothingIsRestrained) {
    EXPECT_TRUE(reports(
        read({.deck = testing::source_folder() / "inputs/water", .restraints = "absent.gro"}),
        "error: cannot read 'absent.gro'"));
}

TEST(Gro, NamesWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"", "conf.gro: error: a .gro file starts with"},
        {two_atoms.substr(0, 77), "conf.gro:3: error: the file ends after 1 of the 2 atoms"},
        {two_atoms.substr(0, 117), "conf.gro:4: error: the line ends before"},
        {two_atoms.substr(0, 146), "conf.gro:4: error: the file ends before the box"},
        {replaced(two_atoms, "\n2\n", "\n3\n"),
         "conf.gro:5: error: the box comes after 2 of the 3"},
        {replaced(two_atoms, "\n2\n", "\n1\n"), "conf.gro:4: error: expected the box"},
        {replaced(two_atoms, "\n2\n", "\n2000000000\n"),
         "conf.gro:2: error: the system passes the limit"},
        {replaced(two_atoms, "   3.000 ", "     nan "), "conf.gro:4: error: 'nan' is not a finite"},
        {replaced(two_atoms, ".", ","), "conf.gro:3: error: '1,000' has a comma"},
        {replaced(two_atoms, "5.0", "0.0"), "conf.gro:5: error: the box has no volume"},
        {small_deck().coordinates, "error: this file has 4 atoms, but the topology has 2"},
    };
    for (const auto& [text, message] : cases) EXPECT_TRUE(reports(with_gro(text), message));
}

TEST(Pdb, GivesCoordinatesAndRestraints) {
    const std::string atoms =
        "ATOM      1  A   RES A   1      10.000  20.000 -30.000  1.00  0.00\nTER\n"
        "HETATM    2  A   RES A   1       1.000   2.000   3.000\nENDMDL\n";
    const std::string cell = "CRYST1   40.000   40.000   40.000  60.00  60.00  90.00 P 1\n";
    const testing::ScratchFolder folder;
    Sources sources{
        .mdp = folder.write("a b.mdp", ""),
        .topology = folder.write(
            "a b.top", small_deck("", "[ position_restraints ]\n1 1 9 9 9\n", 2).topology),
        .coordinates = folder.write("a b.PDB", cell + atoms + atoms)};
    EXPECT_TRUE(reports(read(sources), "position restraints need -r"));

    sources.restraints = folder.write("restraints.gro", two_atoms);
    const Deck deck = read(sources);
    ASSERT_EQ(deck.count(Problem::Severity::error), 0) << testing::problems_of(deck);
    EXPECT_EQ(deck.state.positions.at(0), (Vec3{1, 2, -3}));
    EXPECT_LT(length(deck.state.box.c - Vec3{2, 2, std::sqrt(8.0)}), 1e-12);
    EXPECT_EQ(deck.system.restraint_positions.at(1), (Vec3{-100, -200, 3}));

    sources.coordinates = folder.write("bare.pdb", atoms);
    EXPECT_TRUE(reports(read(sources), "no CRYST1"));
}

TEST(Sources, AnEarlierRunsBoxDecidesTheGrid) {
    const Deck deck = read(
        {.deck = testing::source_folder() / "inputs/water", .box = Box::rectangular(3, 4.8, 3)});
    EXPECT_EQ(deck.settings.mesh.grid, (std::array{25, 40, 25}));
}

TEST(Groups, ComeFromTheIndexFile) {
    DeckTexts texts = small_deck();
    texts.other_files["index.ndx"] = "[ Odd ]\n1\t3 ; two\n[even]\n2\n4\n[ far ]\n5\n";
    texts.mdp = "energygrps = odd\ncomm-grps = even odd\nnstxout-compressed = 1\nxtc-grps = EVEN";
    const System system = texts.load().system;
    EXPECT_EQ(system.energy_groups.names, (std::vector<std::string>{"Odd", "rest"}));
    EXPECT_EQ(system.motion_groups.of_atom, (std::vector<std::uint8_t>{1, 0, 1, 0}));
    EXPECT_EQ(system.compressed_atoms, (std::vector{1, 3}));
    EXPECT_TRUE(reports(texts.read({"energygrps=odd System"}), "atom 1 is in both Odd and System"));
    EXPECT_TRUE(
        reports(texts.read({"energygrps=far"}), "index.ndx:6: error: the group far has atom 5"));
    EXPECT_TRUE(reports(texts.read({"energygrps=evn"}), "did you mean 'even'?"));
    EXPECT_TRUE(reports(texts.read({"tcoupl=berendsen", "tc-grps=odd", "tau-t=1", "ref-t=1"}),
                        "2 atoms are in none of these groups"));
}

TEST(Groups, HaveTheirOwnSpellingAndNeedNoThermostat) {
    DeckTexts texts = small_deck();
    texts.other_files["index.ndx"] = "[ Odd ]\n1 3\n[ flawed ]\n2\n0\n";
    texts.mdp = "comm-grps = SYSTEM\ntc-grps = odd";
    const System system = texts.load().system;
    EXPECT_EQ(system.motion_groups.names, std::vector<std::string>{"System"});
    EXPECT_EQ(system.thermostat_groups.names, (std::vector<std::string>{"Odd", "rest"}));
    EXPECT_TRUE(reports(texts.read({"energygrps=flawed"}), "index.ndx:5: error: expected an atom"));
    EXPECT_TRUE(reports(texts.read({"tc-grps=absent"}), "note: tc-grps is left out"));
}

// The expected sizes are those of gmx make_ndx 2022.5, which lacks only the group NA.
TEST(Groups, HaveGromacssDefaultsEvenWithoutItsData) {
    const System system = testing::load_input("peptide").system;
    const DefaultGroups groups(system, {});
    for (const auto& [name, size] : std::map<std::string, std::size_t>{{"System", 2627},
                                                                       {"Protein", 42},
                                                                       {"Protein-H", 20},
                                                                       {"C-alpha", 3},
                                                                       {"Backbone", 11},
                                                                       {"MainChain", 15},
                                                                       {"MainChain+Cb", 18},
                                                                       {"MainChain+H", 19},
                                                                       {"SideChain", 23},
                                                                       {"SideChain-H", 5},
                                                                       {"Prot-Masses", 42},
                                                                       {"Non-Protein", 2585},
                                                                       {"Water", 2583},
                                                                       {"SOL", 2583},
                                                                       {"non-Water", 44},
                                                                       {"Ion", 2},
                                                                       {"NA", 1},
                                                                       {"Water_and_ions", 2585},
                                                                       {"ALA", 0}}) {
        EXPECT_EQ(groups.atoms_of(name).size(), size) << name;
    }
}

Deck with_minimd(const std::string& from, const std::string& to) {
    const testing::ScratchFolder folder;
    const std::string text = testing::read_file(testing::source_folder() / "inputs/melt.miniMD");
    return read({.deck = folder.write("in", replaced(text, from, to))});
}

TEST(MiniMd, StartsAtThePublishedEnergyAndPressure) {
    const Deck deck = testing::load_input("melt.miniMD");
    const State& state = deck.state;
    ASSERT_EQ(deck.system.atom_count(), 32000);
    const auto [c6, c12] = deck.system.lennard_jones(0, 0);
    double energy = 0;
    double virial = 0;
    for (const Vec3 other : state.positions) {
        const double r = length(state.box.nearest_image(other - state.positions[0]));
        if (r == 0 || r > deck.settings.van_der_waals.cutoff) continue;
        energy += (c12 / std::pow(r, 12) - c6 / std::pow(r, 6)) / 2;
        virial += (12 * c12 / std::pow(r, 12) - 6 * c6 / std::pow(r, 6)) / 2;
    }
    double twice_kinetic = 0;
    for (const Vec3 velocity : state.velocities) twice_kinetic += dot(velocity, velocity);
    EXPECT_NEAR(energy, -6.773368, 1e-6);
    EXPECT_NEAR(twice_kinetic / (3 * 32000 - 3), 1.44, 1e-10);
    EXPECT_NEAR((twice_kinetic + 32000 * virial) / (3 * state.box.volume()), -5.0197, 5e-5);
    EXPECT_EQ(deck.settings.van_der_waals.modifier, Modifier::none);
}

TEST(MiniMd, ReadsTheEarlyFormatAndRefusesTheRest) {
    EXPECT_EQ(with_minimd("1.0 1.0   epsilon and sigma\n", "").system.atom_count(), 32000);
    EXPECT_TRUE(reports(with_minimd("lj        force", "eam force"),
                        ":5: error: Tessera does not support miniMD's EAM"));
    EXPECT_TRUE(reports(with_minimd("0.8442", "0,8442"), ":11: error: '0,8442' has a comma"));
    EXPECT_TRUE(reports(with_minimd("20 20 20", "20 3 20"), "below half the box"));
    EXPECT_TRUE(reports(with_minimd("20 20 20", "900 900 900"), "passes the limit"));
}

TEST(PublicDecks, ReadWithoutErrorsOrWarnings) {
    SKIP_WITHOUT_SHARED_FOLDER();
    int count = 0;
    for (const auto& entry :
         std::filesystem::directory_iterator(testing::shared_folder() / "decks")) {
        if (!entry.is_directory()) continue;
        const Deck deck = read({.deck = entry.path()});
        EXPECT_EQ(deck.count(Problem::Severity::note), deck.problems.size())
            << testing::problems_of(deck);
        ++count;
    }
    EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace tessera::deck
