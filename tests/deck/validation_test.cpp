#include "deck/samples.h"
#include "model/coupling_rules.h"
#include "model/driving.h"

namespace tessera::deck {
namespace {

const std::string one_bath = "tc-grps = system\nref-t = 300\n";
const std::string two_baths = "tcoupl = v-rescale\ntc-grps = Front Back\n";
const std::string c_rescale = piston + "pcoupl = c-rescale\ntau-p = 5\n";

Deck deck_of(const std::string& mdp, const std::string& molecule = "") {
    testing::DeckTexts texts = small_deck("", molecule);
    texts.mdp = mdp;
    texts.other_files["index.ndx"] = "[ Front ]\n1 2\n[ Back ]\n3 4\n";
    return texts.read();
}

bool stops(const Deck& deck) {
    return deck.count(Severity::warning) + deck.count(Severity::error) > 0;
}

/// The deck has this problem, and is stopped exactly if it is no note.
void expect_problem(const Deck& deck, const std::string& problem) {
    EXPECT_TRUE(reports(deck, problem));
    EXPECT_EQ(stops(deck), problem.find("note:") == problem.npos) << testing::problems_of(deck);
}

// Those below 10 are what grompp 2026.3 chooses.
TEST(CouplingIntervals, MeetTheTableWhereTheyAreOpen) {
    const auto of_box = [](const std::string& lines) {
        return deck_of(piston + "dt = 0.002\n" + lines).settings.barostat.interval;
    };
    EXPECT_EQ(of_box("pcoupl = parrinello-rahman\ntau-p = 4"), 10);
    EXPECT_EQ(of_box("pcoupl = parrinello-rahman\ntau-p = 1.95"), 4);
    EXPECT_EQ(of_box("pcoupl = parrinello-rahman\ntau-p = 0.1"), 1);
    EXPECT_EQ(of_box("pcoupl = berendsen\ntau-p = 0.3"), 5);
    EXPECT_EQ(of_box("pcoupl = berendsen\ntau-p = 0.3\nnstpcouple = 7"), 7);
    const auto of_baths = [](const std::string& lines) {
        return deck_of("tc-grps = Front Back\nref-t = 9 9\ndt = 0.002\n" + lines)
            .settings.thermostat.interval;
    };
    EXPECT_EQ(of_baths("tcoupl = nose-hoover\ntau-t = 1 0.19"), 4);
    EXPECT_EQ(of_baths("tcoupl = nose-hoover\ntau-t = -1 0.4"), 10);
    EXPECT_EQ(of_baths("tcoupl = berendsen\ntau-t = 0.1 0.1"), 10);
    EXPECT_EQ(of_baths("tcoupl = v-rescale\ntau-t = 0.004 0"), 10);
}

TEST(Validation, StopsWhatSpoilsTheResultAndNotesTheRest) {
    const std::string inert = piston + "pcoupl = parrinello-rahman\n";
    const std::string nose_hoover = one_bath + "tcoupl = nose-hoover\n";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"nstpcouple = 100\ntau-p = 0.5\n" + inert, ":1: warning: tau-p = 0.5 holds only 5 coup"},
        {"nstpcouple = 25\ntau-p = 0.5\n" + inert, ":1: note: tau-p = 0.5 holds only 20 coup"},
        {"tau-p = 0.009\npcoupl = berendsen\n" + piston, ":1: warning: tau-p = 0.009 holds only"},
        {"nsttcouple = 50\ntau-t = 0.5\n" + nose_hoover, ":1: warning: tau-t = 0.5 holds only 10"},
        {"tau-p = 3\ntau-t = 2\n" + nose_hoover + inert, ":1: warning: Parrinello-Rahman with"},
        {"pcoupl = berendsen\nref-p = 1\ncompressibility = 0", "warning: no compressibility"},
        {"vdw-modifier = potential-switch", "warning: with rvdw-switch = 0"},
        {"vdw-modifier = force-switch", "note: with rvdw-switch = 0"},
        {inert, "note: tau-p is not set"},
        {inert + "gen-vel = yes", "note: Parrinello-Rahman swings"},
        {piston + "pcoupl = berendsen", "note: Berendsen's barostat"},
        {one_bath + "tcoupl = berendsen\ntau-t = 1", "note: Berendsen's thermostat"},
        {one_bath + "tcoupl = v-rescale\ntau-t = 20", "note: the drift that verlet-buffer-tol"},
        {nose_hoover + "tau-t = 1\ncomm-mode = none", "note: without motion removal"},
        {"comm-mode = angular", "note: removing rotation"},
        {"coulombtype = pme\nepsilon-r = 0", "note: epsilon-r = 0"},
        {"coulombtype = pme\nfourier-ny = 20", ":2: note: the grid is set along some"},
        {"coulombtype = reaction-field\nepsilon-rf = 1", "note: epsilon-rf equals"},
        {"coulombtype = reaction-field-zero\nepsilon-rf = 5", "note: reaction-field-zero takes"},
    };
    for (const auto& [mdp, problem] : cases) expect_problem(deck_of(mdp), problem);
    EXPECT_FALSE(stops(deck_of("tau-p = 4\ntau-t = 2\n" + nose_hoover + inert)));
}

TEST(Validation, CountsConstraintsAndFindsIsolatedAngles) {
    const std::string star = "[ constraints ]\n1 2 1 0.1\n1 3 1 0.1\n1 4 1 0.1\n";
    const std::string rigid = star + "2 3 1 0.15\n2 4 1 0.15\n3 4 1 0.15\n";
    EXPECT_FALSE(stops(deck_of("", rigid)));
    const std::string apex = "5 1 1 0.1\n5 2 1 0.2\n5 3 1 0.15\n5 4 1 0.15\n";
    expect_problem(small_deck("", rigid + apex, 5).read(),
                   "warning: M has 10 constraints but only 9");

    testing::DeckTexts formyl = small_deck("", star);
    EXPECT_FALSE(reports(formyl.read(), "isolated"));
    formyl.topology = replaced(formyl.topology, "P 12", "P 1");
    expect_problem(formyl.read(), "note: the constraints of M leave an angle so isolated");
    EXPECT_FALSE(
        reports(formyl.read({"verlet-buffer-tolerance=1e-4", "lincs-iter=2"}), "isolated"));
}

TEST(EnsembleTemperature, IsThatOfTheCoupledBathsOrAConstant) {
    const Deck uncoupled = deck_of(c_rescale + two_baths + "tau-t = -1 1\nref-t = 0 250");
    EXPECT_FALSE(stops(uncoupled));
    EXPECT_EQ(ensemble_bath(uncoupled.settings.thermostat), 1);

    const std::string baths = c_rescale + two_baths + "tau-t = 1 1\n";
    const std::string unequal = baths + "ref-t = 250 300\n";
    const std::string constant = "ensemble-temperature-setting = constant\n";
    expect_problem(deck_of(unequal), "error: pcoupl = c-rescale: it needs one temperature");
    EXPECT_FALSE(stops(deck_of(unequal + "ensemble-temperature-setting = variable")));
    const Deck given = deck_of(unequal + constant + "ensemble-temperature = 270");
    EXPECT_FALSE(stops(given));
    EXPECT_EQ(given.settings.barostat.temperature_source, EnsembleTemperature::constant);
    EXPECT_EQ(given.settings.barostat.constant_temperature, 270);
    EXPECT_FALSE(stops(deck_of(c_rescale + constant + "ensemble-temperature = 270")));

    const std::string equal = baths + "ref-t = 300 300\n";
    expect_problem(deck_of(equal + constant), "error: ensemble-temperature = -1: it must be zero");
    expect_problem(deck_of(equal + constant + "ensemble-temperature = 270"),
                   "warning: ensemble-temperature = 270 is not");
    expect_problem(deck_of(equal + "ensemble-temperature = 270"), "note: ensemble-temperature co");
    expect_problem(deck_of(equal + "ensemble-temperature-setting = not-available"),
                   "C-rescale needs a temperature");

    const std::string annealed = equal +
                                 "annealing = single single\nannealing-npoints = 2 2\n"
                                 "annealing-time = 0 1 0 1\nannealing-temp = 10 20 10 ";
    EXPECT_FALSE(stops(deck_of(annealed + "20")));
    expect_problem(deck_of(annealed + "30"), "it needs one temperature");
}

TEST(Validation, NotesWhereNewerGromacsScalesRestraintsOtherwise) {
    testing::DeckTexts texts = small_deck("", "[ position_restraints ]\n1 1 9 9 9\n3 1 9 9 9\n");
    texts.mdp = piston + "pcoupl = berendsen\nrefcoord-scaling = com";
    texts.other_files["index.ndx"] = "[ Front ]\n1 2\n[ Back ]\n3 4\n";
    EXPECT_FALSE(reports(texts.read(), "since 2025"));
    expect_problem(texts.read({"comm-grps=Front Back"}), "note: refcoord-scaling = com scales one");
    texts.other_files["restraint.gro"] =
        testing::gro_text(std::vector<Vec3>(4), Box::rectangular(4, 4, 4.2));
    expect_problem(texts.read(), "note: refcoord-scaling = com scales from the box of -r");
}

/// Atoms 1 and 4 are excluded from each other, and atom 4 is at `place`.
testing::DeckTexts parted(Vec3 place, const Box& box = Box::rectangular(4, 4, 4)) {
    testing::DeckTexts texts = small_deck("", "[ exclusions ]\n1 4\n");
    texts.mdp = "coulombtype = PME";
    texts.coordinates = testing::gro_text({{}, {0.3, 0, 0}, {0, 0.3, 0}, place}, box);
    return texts;
}

TEST(Driving, GroupsGetTheirAxesAndAccelerations) {
    const Deck deck = deck_of(
        "freezegrps = Back\nfreezedim = y NO Yes\nacc-grps = Front\n"
        "accelerate = 0 2 0\ncomm-mode = none\n");
    EXPECT_EQ(deck.system.frozen_axes, (std::vector<std::uint8_t>{0, 0, 0b101, 0b101}));
    EXPECT_EQ(group_accelerations(deck.system, deck.settings), (std::vector<Vec3>{{0, 2, 0}, {}}));
    EXPECT_TRUE(deck_of("freezegrps = Back\nfreezedim = N N N\n").system.frozen_axes.empty());
}

TEST(Driving, WhatCannotWorkIsRefused) {
    const std::string shear = "deform = 0 0 0 0.1 0 0\n";
    for (const auto& [mdp, problem] : std::vector<std::pair<std::string, std::string>>{
             {"freezegrps = Back\nfreezedim = Y Y 1", "'1' is neither Y nor N"},
             {"acc-grps = Back\naccelerate = 1 0", "it needs three values for each of the 1"},
             {"deform = 1 0 0", "it needs six values"},
             {"deform = 500 0 0 0 0 0", "the box would move by more than"},
             {"cos-acceleration = 1\nintegrator = md-vv", "it needs integrator = md"},
             {shear + "cos-acceleration = 1", "a run takes only one of"},
             {shear + "integrator = steep", "a minimiser cannot move the box"},
             {"deform = 0.01 0 0 1 0 0\nnsteps = 5000", "would lean by over half"},
             {shear + "gen-vel = yes", "set deform-init-flow = yes"},
             {shear + "freezegrps = Back\nfreezedim = Y N N", "frozen along x cannot follow"},
             {piston + "pcoupl = berendsen\ndeform = 0 0 1 0 0 0", "moves the box's c(z) too"}}) {
        expect_problem(deck_of(mdp + "\n"), problem);
    }
    expect_problem(deck_of(shear + "nsteps = -1\nfreezegrps = Back\nfreezedim = N Y Y\n"),
                   "note: unless the velocities have the flow");
}

TEST(ExcludedPairs, AreRefusedBeyondTheCutoffOfAMeshThatActsOnThem) {
    const std::string pair = "the atoms 1 (A) and 4 (A) of M are excluded from each other and ";
    testing::DeckTexts far = parted({0, 0, 1.5});
    expect_problem(far.read(), "error: rcoulomb = 1: " + pair + "1.5 nm apart");
    expect_problem(far.read({"integrator=steep"}), "warning: " + pair);
    expect_problem(far.read({"rcoulomb=1.6"}), "note: " + pair);
    EXPECT_FALSE(reports(far.read({"rcoulomb=1.8"}), pair));
    EXPECT_FALSE(reports(far.read({"coulombtype=reaction-field"}), pair));

    far.topology = replaced(far.topology, "Q 16 -0.5", "Q 16 0");
    EXPECT_FALSE(reports(far.read(), pair));
    expect_problem(far.read({"vdwtype=PME"}), "error: rvdw = 1: " + pair);
}

TEST(ExcludedPairs, AreMeasuredToTheNearestImageWithSitesInPlace) {
    EXPECT_FALSE(stops(parted({0, 0, 3.5}).read()));
    const Box flat{{4, 0, 0}, {0, 4, 0}, {2, 2, 1.5}};
    EXPECT_FALSE(stops(parted({0, 0, 0.8}, flat).read()));

    testing::DeckTexts stale = parted({0, 0, 1.5});
    stale.topology = replaced(stale.topology, "4 Q 1 RES A 1\n",
                              "4 Q 1 RES A 1 -0.5 0\n[ virtual_sites2 ]\n4 2 3 1 0.5\n");
    EXPECT_FALSE(stops(stale.read()));
}

}  // namespace
}  // namespace tessera::deck
