#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "deck/coordinates.h"
#include "deck/tpr/contents.h"
#include "deck/tpr/reader.h"
#include "model/prepared_terms.h"
#include "output/settings_list.h"
#include "samples.h"
#include "support/arithmetic.h"
#include "testing/commands.h"
#include "testing/folders.h"

namespace tessera::deck {
namespace {

constexpr int chain_atoms = 18;

const std::string chain_terms = R"([ bonds ]
1 2 1 0.13 9000 0.14 8000
2 3 2 0.13 2e5
3 4 3 0.13 40 15
4 5 4 0.13 5000 -4
5 6 6 0.13 9000
6 7 7 0.9 900
7 8 10 0.142 0.147 0.156 9000
8 9 5
[ pairs ]
1 4 1
2 5 1 0.2 0.4
3 6 2 0.6 0.4 -0.9 0.2 0.5
[ pairs_nb ]
1 7 1 0.2 -0.3 0.25 0.6
[ angles ]
1 2 3 1 100 90
2 3 4 2 101 91
3 4 5 3 0.12 0.18 4000
4 5 6 4 0.12 0.13 0.2 4000
5 6 7 5 102 92 0.2 3000
6 7 8 6 103 1 20 50 -30 40
7 8 9 9 0.4 2000
1 8 9 10 104 94
[ dihedrals ]
1 2 3 4 1 40 8 3 50 9 3
2 3 4 5 2 170 10
3 4 5 6 3 9 12 -13 -3 26 -31
4 5 6 7 4 160 8 -2
5 6 7 8 5 4 -3 7 2
6 7 8 9 10 70 0.5
1 7 8 9 11 3 2 -4 5 3 -2
[ cmap ]
1 2 3 4 5 1
[ dihedral_restraints ]
2 4 6 8 1 -160 30 20
[ position_restraints ]
1 1 900 500 200
3 2 6 0.05 900
[ constraints ]
1 9 2 0.3
[ virtual_sites1 ]
10 1 1
[ virtual_sites2 ]
11 12 2 1 0.3
12 2 3 2 0.05
[ virtual_sites3 ]
13 1 2 3 1 0.2 0.5
14 2 3 4 2 0.4 -0.1
15 3 4 5 3 120 0.1
16 4 5 6 4 -0.3 -0.4 4
[ virtual_sites4 ]
17 5 3 4 6 2 0.9 1.1 0.1
[ virtual_sitesn ]
18 2 3 4 5
[ exclusions ]
10 1 2 18
)";

/// Two chains with every kind of term and site, and two waters.
testing::DeckTexts mixed_deck(const std::string& mdp) {
    std::string atoms;
    for (int atom = 1; atom <= chain_atoms; ++atom) {
        const char* type = atom > 9 ? "V" : atom % 2 == 1 ? "P" : "Q";
        atoms += format("{} {} {} R{} A {} {}\n", atom, type, 7 + atom / 5, atom / 5, atom,
                        atom % 2 == 1 ? 0.3 : -0.3);
    }
    const std::string topology =
        "[ defaults ]\n1 2 yes 0.5 0.8\n[ atomtypes ]\nP 12 0 A 0.3 0.4\nQ 16 0 A 0.2 0.9\n"
        "V 0 0 V 0 0\n[ cmaptypes ]\nP Q P Q P 1 4 4 1 2 3 4 5 6 7 8 9 8 7 6 5 4 3 2\n"
        "[ moleculetype ]\nChain 1\n[ atoms ]\n" +
        atoms + chain_terms +
        "[ moleculetype ]\nWater 1\n[ atoms ]\n1 Q 1 SOL A 1 -0.8 16 P -0.6 16\n"
        "2 P 1 SOL A 1 0.4 1\n3 P 1 SOL A 1 0.4 1\n[ exclusions ]\n1 2 3\n2 3\n"
        "[ settles ]\n1 1 0.1 0.16\n[ system ]\nA mixture\n[ molecules ]\nChain 2\nWater 2\n"
        "[ intermolecular_interactions ]\n[ bonds ]\n2 37 6 0.5 100\n[ pairs ]\n3 40 1 0.2 0.3\n";
    std::mt19937 random(1);
    std::vector<Vec3> positions(2 * chain_atoms + 6);
    for (Vec3& position : positions) {
        for (int axis = 0; axis < 3; ++axis) position[axis] = 1 + 0.001 * (random() % 400);
    }
    std::string chains, waters;
    for (int atom = 1; atom <= size_of(positions); ++atom) {
        (atom <= 2 * chain_atoms ? chains : waters) += format("{} ", atom);
    }
    return {"ld-seed = 77\nverlet-buffer-tolerance = -1\nrlist = 1.2\n" + mdp,
            topology,
            testing::gro_text(positions, {{4, 0, 0}, {1, 4, 0}, {-1, 0.5, 5}}),
            {{"restraint.gro", testing::gro_text(positions, {{5, 0, 0}, {0, 4, 0}, {1, 1, 6}})},
             {"index.ndx", format("[ Chains ]\n{0}\n[ Waters ]\n{1}\n[ System ]\n{0}{1}\n"
                                  "[ Few ]\n1 2 3\n[ One ]\n37\n",
                                  chains, waters)}}};
}

class Tpr : public ::testing::Test {
protected:
    void SetUp() override {
        if (testing::run_command("command -v gmx && command -v gmx_d").status != 0) {
            GTEST_SKIP() << "needs gmx and gmx_d";
        }
    }

    /// Returns the bytes that grompp writes.
    std::string grompp(const testing::DeckTexts& texts, const std::string& program = "gmx",
                       const std::string& flags = "") const {
        folder.write("run.mdp", texts.mdp);
        folder.write("topol.top", texts.topology);
        folder.write("conf.gro", texts.coordinates);
        for (const auto& [name, text] : texts.other_files) folder.write(name, text);
        const testing::Outcome outcome = testing::run_command(format(
            "cd '{}' && {} -quiet -nobackup grompp -f run.mdp -r restraint.gro -n -maxwarn 99 {}",
            folder.path().string(), program, flags));
        if (outcome.status != 0) throw std::runtime_error(outcome.output);
        return testing::read_file(folder.path() / "topol.tpr");
    }

    static Deck deck_of(std::string_view bytes, const std::vector<std::string>& overrides = {}) {
        return tpr::read_deck(bytes, {.overrides = overrides, .run_input = "a.tpr"});
    }

    testing::ScratchFolder folder;
};

/// Names, and numbers that agree to the file's precision.
struct Facts {
    std::vector<std::pair<std::string, std::vector<double>>> entries;

    void add(const std::string& name, std::vector<double> numbers = {}) {
        entries.emplace_back(name, std::move(numbers));
    }

    void add(const std::string& name, Vec3 vector) { add(name, {{vector.x, vector.y, vector.z}}); }

    static std::string listed(const auto& numbers) {
        std::string text;
        for (const int number : numbers) text += format(" {}", number);
        return text;
    }

    void add_terms(const std::string& owner, const std::vector<Term>& terms) {
        for (const Term& term : terms) {
            add(format("{} term {}:{}", owner, static_cast<int>(term.kind), listed(term.atoms)),
                std::vector(term.parameters.begin(), term.parameters.end()));
            if (!term.in_state_b) continue;
            add(entries.back().first + " in B",
                std::vector(term.in_state_b->begin(), term.in_state_b->end()));
        }
    }

    void add_molecule(const MoleculeType& type) {
        add_terms(type.name, type.terms);
        for (const Constraint& one : type.constraints) {
            add(type.name + " constraint" + listed(one.atoms),
                std::vector{one.length, one.length_in_state_b.value_or(0)});
        }
        for (const Settle& one : type.settles) {
            add(format("{} settle {}", type.name, one.oxygen),
                std::vector{one.oh_length, one.hh_length});
        }
        for (const VirtualSite& one : type.sites) {
            add(format("{} site {} {}:{}", type.name, one.site, static_cast<int>(one.kind),
                       listed(one.parents)),
                one.parameters);
        }
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            add(format("{} excludes {}:{}", type.name, atom, listed(type.exclusions[atom])));
        }
    }

    explicit Facts(const Deck& deck) {
        const System& system = deck.system;
        add(system.title);
        for (const auto& setting : output::list_settings(deck.settings)) {
            add(setting.name + " = " + setting.value);
        }
        system.for_each_atom([&](const Atom& atom, int index) {
            const AtomState in_b = atom.state_b();
            std::vector numbers{atom.mass, atom.charge, in_b.mass, in_b.charge,
                                atom.in_state_b ? 1.0 : 0};
            system.for_each_atom([&](const Atom& other, int) {
                const auto [c6, c12] = system.lennard_jones(atom.type, other.type);
                const auto [c6_b, c12_b] = system.lennard_jones(in_b.type, other.state_b().type);
                numbers.insert(numbers.end(), {c6, c12, c6_b, c12_b});
            });
            add(format("atom {} {} {} {}", index, atom.name, atom.residue_name,
                       atom.residue_number),
                numbers);
            add(format("position {}", index), deck.state.positions[index]);
        });
        for (const MoleculeType& type : system.molecule_types) add_molecule(type);
        add_terms("between", system.intermolecular_terms);
        for (const Cmap& map : system.cmaps) add("cmap", map.energies);
        const Box& box = deck.state.box;
        for (const Restraint& one : prepare_restraints(system, deck.settings)) {
            const Vec3 shift{10, 10, 10};  // so that the tolerance is relative to the box
            add(format("fraction {}", one.term.atoms[0]), one.fraction + shift);
            add(format("offset {}", one.term.atoms[0]), one.fixed_offset + shift);
        }
        for (const AtomGroups& groups :
             {system.thermostat_groups, system.motion_groups, system.energy_groups}) {
            add(join(Words(groups.names.begin(), groups.names.end()), " ") +
                listed(groups.of_atom));
        }
        add("compressed" + listed(system.compressed_atoms));
        add(format("box at step {}", deck.state.step),
            std::vector{box.a.x, box.b.x, box.b.y, box.c.x, box.c.y, box.c.z});
        std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.first; });
    }
};

void expect_same_model(const Deck& deck, const Deck& expected, double tolerance) {
    ASSERT_EQ(deck.count(Severity::error), 0) << testing::problems_of(deck);
    const auto found = Facts(deck).entries, wanted = Facts(expected).entries;
    ASSERT_EQ(found.size(), wanted.size());
    for (std::size_t at = 0; at < found.size(); ++at) {
        const auto& [name, numbers] = wanted[at];
        ASSERT_EQ(found[at].first, name);
        ASSERT_EQ(found[at].second.size(), numbers.size()) << name;
        for (std::size_t k = 0; k < numbers.size(); ++k) {
            EXPECT_NEAR(found[at].second[k], numbers[k], tolerance * std::abs(numbers[k])) << name;
        }
    }
}

const std::string annealed_mdp =
    "integrator = md-vv\ntinit = 3\ndt = 0.0005\nnsteps = 5000000000\ninit-step = 40\n"
    "coulombtype = PME\npme-order = 5\nfourierspacing = 0.15\newald-rtol = 2e-5\n"
    "rcoulomb = 1.1\nrvdw = 0.9\nvdw-modifier = force-switch\nrvdw-switch = 0.7\n"
    "DispCorr = EnerPres\ntcoupl = Nose-Hoover\nnh-chain-length = 3\nnsttcouple = 5\n"
    "tc-grps = Waters Chains\ntau-t = 0.7 1.3\nref-t = 290 310.5\nannealing = no periodic\n"
    "annealing-npoints = 0 3\nannealing-time = 0 2.5 7\nannealing-temp = 300 350 300\n"
    "comm-grps = Chains\nnstcomm = 200\nenergygrps = Few Waters\nrefcoord-scaling = all\n"
    "nstxout-compressed = 30\ncompressed-x-grps = Waters Few\ncompressed-x-precision = 500\n"
    "nstxout = 1\nnstvout = 2\nnstfout = 3\nnstlog = 400\nnstenergy = 600\n"
    "electric-field-y = 0.3 20 1.5 0.1\nlincs-order = 6\nlincs-iter = 2\ncontinuation = yes\n";

TEST_F(Tpr, GivesTheModelOfTheTextFiles) {
    for (const std::string& mdp :
         {annealed_mdp,
          std::string("integrator = sd\ntc-grps = System\ntau-t = 2\nref-t = 300\nnstlist = 7\n"
                      "coulombtype = reaction-field\nepsilon-r = 2.5\nepsilon-rf = 60\n"
                      "pcoupl = Parrinello-Rahman\npcoupltype = anisotropic\ntau-p = 4\n"
                      "ref-p = 1 2 3 4 5 6\ncompressibility = 1e-5 2e-5 3e-5 4e-6 5e-6 6e-6\n"
                      "nstpcouple = 20\nrefcoord-scaling = com\nDispCorr = AllEner\n"),
          std::string(
              "tcoupl = v-rescale\ntc-grps = System\ntau-t = 1\nref-t = 300\n"
              "nsttcouple = 4\npcoupl = C-rescale\npcoupltype = semiisotropic\n"
              "nstpcouple = 8\nref-p = 1 2\ncompressibility = 4e-5 0\ncomm-mode = angular\n"),
          std::string("integrator = cg\nemtol = 3\nemstep = 0.02\nnstcgsteep = 9\nvdwtype = PME\n"
                      "ewald-rtol-lj = 0.002\ncoulomb-modifier = none\n")}) {
        SCOPED_TRACE(mdp);
        const testing::DeckTexts texts = mixed_deck(mdp);
        const Deck expected = texts.load();
        expect_same_model(deck_of(grompp(texts, "gmx")), expected, 2e-6);
        expect_same_model(deck_of(grompp(texts, "gmx_d")), expected, 1e-12);
    }
}

TEST_F(Tpr, GivesTheStateBOfTheTextFiles) {
    const std::string vectors =
        "free-energy = yes\ninit-lambda-state = 1\ncoul-lambdas = 0 0.5 1\nvdw-lambdas = 0 0.1 "
        "0.3\n"
        "sc-alpha = 0.4\nsc-coul = yes\nnstdhdl = 20\ndhdl-print-energy = potential\n";
    testing::DeckTexts hybrid = mixed_deck(vectors);
    const std::vector<std::pair<std::string, std::string>> edits = {
        {"1 P 7 R0 A 1 0.3\n", "1 P 7 R0 A 1 0.3 12 Q\n"},
        {"6 Q 8 R1 A 6 -0.3\n", "6 Q 8 R1 A 6 -0.3 16 Q 0.1 14\n"},
        {"[ cmaptypes ]", "[ bondtypes ]\nP P 1 0.2 50 0.3 60\nP Q 1 0.4 70 0.5 80\n[ cmaptypes ]"},
        {"8 9 5\n", "8 9 5\n1 3 1\n3 5 1\n"},
        {"0.13 2e5", "0.13 2e5 0.15 1e5"},
        {"0.13 40 15", "0.13 40 15 0.14 41 16"},
        {"0.156 9000", "0.156 9000 0.1 0.2 0.3 40"},
        {"2 5 1 0.2 0.4", "2 5 1 0.2 0.4 0.3 0.5"},
        {"100 90\n", "0 0 110 80\n"},
        {"101 91", "101 91 111 81"},
        {"0.2 3000", "0.2 3000 112 82 0.3 2000"},
        {"0.4 2000", "0.4 2000 0.3 1000"},
        {"170 10", "170 10 160 20"},
        {"26 -31", "26 -31 1 2 3 4 5 6"},
        {"4 -3 7 2", "4 -3 7 2 1 2 3 5"},
        {"-160 30 20", "-160 30 0 170 10 50"},
        {"900 500 200", "0 0 0 900 500 200"},
        {"1 9 2 0.3", "1 9 2 0.3 0.35"},
        {"6 0.5 100", "6 0.5 0 0.5 100"}};
    for (const auto& [from, to] : edits) hybrid.topology = replaced(hybrid.topology, from, to);
    testing::DeckTexts coupled = mixed_deck(
        "free-energy = yes\ninit-lambda = 1\ndelta-lambda = -0.01\nsc-function = gapsys\n"
        "couple-moltype = Chain\ncouple-lambda0 = q\ncouple-lambda1 = vdw\n");
    testing::DeckTexts wholly = mixed_deck(
        vectors + "couple-moltype = Chain\ncouple-lambda1 = none\ncouple-intramol = yes\n");
    for (const testing::DeckTexts& texts : {hybrid, coupled, wholly}) {
        SCOPED_TRACE(texts.mdp);
        expect_same_model(deck_of(grompp(texts, "gmx_d")), texts.load(), 1e-12);
    }
}

TEST_F(Tpr, HasTheRestraintPositionsOfStateB) {
    testing::DeckTexts texts = mixed_deck("free-energy = yes\ninit-lambda = 0\n");
    EXPECT_TRUE(deck_of(grompp(texts)).system.restraint_positions_b.empty());

    const std::vector<Vec3> others(2 * chain_atoms + 6, {1, 2, 3});
    texts.other_files["b.gro"] = testing::gro_text(others, Box::rectangular(4, 4, 4));
    const Deck stored = deck_of(grompp(texts, "gmx", "-rb b.gro"));
    const Deck from_text = read({.deck = folder.path(), .restraints_b = folder.path() / "b.gro"});
    for (const System& system : {stored.system, from_text.system}) {
        EXPECT_EQ(system.restraint_positions_b.at(chain_atoms), others[0]);
        for (const Term& term : system.molecule_types[0].terms) {
            if (shape_of(term.kind).atoms > 1) continue;
            EXPECT_EQ(term.in_state_b.has_value(), term.kind == TermKind::position_restraint);
        }
    }
}

TEST_F(Tpr, HasTheVelocitiesSeedAndGridThatGromppChose) {
    const std::string bytes = grompp(mixed_deck("gen-vel = yes\ncoulombtype = PME\n"));
    const Deck deck = deck_of(bytes);
    EXPECT_FALSE(deck.settings.generate_velocities);
    EXPECT_EQ(deck.settings.seed, 77u);
    testing::run_command(
        format("cd '{}' && gmx -quiet editconf -f topol.tpr -o start.gro", folder.path().string()));
    Problems problems;
    const auto start = read_coordinates(folder.path() / "start.gro", problems);
    ASSERT_TRUE(start);
    EXPECT_GT(length(start->velocities.at(41)), 0.01);
    EXPECT_LT(length(deck.state.velocities.at(41) - start->velocities[41]), 1e-4);

    const Box larger = Box::rectangular(9, 9, 9);
    const Deck later = tpr::read_deck(bytes, {.box = larger, .run_input = "a.tpr"});
    EXPECT_EQ(later.state.box, larger);
    EXPECT_EQ(later.settings.mesh.grid, (std::array{36, 36, 44}));
}

TEST_F(Tpr, CRescaleTakesTheFirstBathsTemperatureInFilesOf2022) {
    const std::string bytes = grompp(
        mixed_deck("tcoupl = v-rescale\ntc-grps = Chains Waters\ntau-t = 1 1\nref-t = 300 330\n"
                   "pcoupl = C-rescale\nref-p = 1\ncompressibility = 4e-5\n"
                   "refcoord-scaling = all\n"));
    const Deck deck = deck_of(bytes);
    EXPECT_EQ(deck.count(Severity::error), 0) << testing::problems_of(deck);
    EXPECT_EQ(deck.settings.barostat.temperature_source, EnsembleTemperature::of_first_bath);
}

TEST_F(Tpr, ListRadiusBindsOnlyWithoutATolerance) {
    const std::string bytes = grompp(mixed_deck(""));
    EXPECT_EQ(deck_of(bytes).settings.pair_list.radius, 1.2);
    EXPECT_EQ(deck_of(bytes, {"verlet-buffer-tolerance=0.01"}).settings.pair_list.radius, 1);
    EXPECT_TRUE(reports(deck_of(bytes, {"rlist=2.1"}), "must be below half the box"));

    testing::DeckTexts at_rest = mixed_deck("");
    at_rest.mdp = "rcoulomb = 1.9\nrvdw = 1.9\n";
    const Deck deck = deck_of(grompp(at_rest));
    EXPECT_TRUE(reports(deck, "note: the rlist that grompp chose does not fit the box"));
    EXPECT_GT(deck.settings.pair_list.drift_tolerance, 0);
}

TEST_F(Tpr, OnlyWhatAnOverrideCausesIsAWarning) {
    const std::string bytes = grompp(mixed_deck("dt = 0.05\ncoulombtype = PME\n"));
    EXPECT_TRUE(reports(deck_of(bytes), "a.tpr: note: the time step dt = 0.05 is too long"));
    EXPECT_EQ(deck_of(bytes).count(Severity::warning), 0);
    EXPECT_TRUE(reports(deck_of(bytes, {"dt=0.06"}), "warning: the time step dt = 0.06"));
    for (const std::string name : {"constraints", "define", "fourierspacing"}) {
        EXPECT_TRUE(reports(deck_of(bytes, {name + "=1"}), "error: " + name + " = 1: a .tpr has"));
    }
}

const std::string methods_mdp =
    "free-energy = yes\ninit-lambda-state = 1\ncoul-lambdas = 0 0.5 1\nvdw-lambdas = 0 0.1 0.3\n"
    "sc-alpha = 0.4\nsc-coul = yes\nfreezegrps = Few\nfreezedim = N Y N\nacc-grps = Waters\n"
    "accelerate = 0.1 0 -2\npull = yes\npull-ngroups = 2\npull-ncoords = 2\n"
    "pull-group1-name = Few\npull-group1-weights = 1 2 3\npull-group2-name = One\n"
    "pull-coord1-groups = 2 1\npull-coord1-dim = Y N Y\npull-coord1-k = 700\n"
    "pull-coord1-init = 0.2\npull-coord2-geometry = transformation\npull-coord2-expression = 2*x1\n"
    "rotation = yes\nrot-group0 = Few\nrot-type0 = iso\nrot-k0 = 10\nrot-vec0 = 0 0 1\n"
    "electric-field-z = 1 2 3 4\n";

TEST_F(Tpr, DecodesMethodsWhole) {
    const std::string bytes = grompp(mixed_deck(methods_mdp));
    const tpr::Contents contents = tpr::decode(bytes);
    const std::string& mdp = contents.parameters.mdp;
    for (const std::string line :
         {"init-lambda-state = 1", "coul-lambdas = 0 0.5 1", "vdw-lambdas = 0 0.1 0.3",
          "sc-alpha = 0.4", "freezegrps = Few", "freezedim = N Y N", "acc-grps = Waters rest",
          "pull-ngroups = 2", "pull-group1-weights = 1 2 3", "pull-group1-pbcatom = 2",
          "pull-coord1-groups = 2 1", "pull-coord1-dim = Y N Y", "pull-coord1-init = 0.2",
          "pull-coord1-k = 700", "pull-coord2-expression = 2*x1", "electric-field-z = 1 2 3 4"}) {
        EXPECT_NE(mdp.find("\n" + line + "\n"), std::string::npos) << line;
    }
    Problems problems;
    const std::vector<double> rates = Mdp({{}, mdp}, {}, problems).numbers("accelerate");
    ASSERT_EQ(rates.size(), 6u);
    EXPECT_NEAR(rates[2] - rates[5], -2, 1e-6);
    EXPECT_EQ(mdp.find("mass-lambdas"), std::string::npos);
    EXPECT_EQ(contents.parameters.index.at(1).atoms, std::vector{36});

    const tpr::StoredTopology& topology = contents.topology;
    const tpr::StoredAtom& oxygen = topology.molecules.at(1).atoms.at(0);
    EXPECT_EQ(oxygen.b.mass, 16);
    EXPECT_EQ(oxygen.b.charge, -0.6f);
    EXPECT_EQ(oxygen.b.type, topology.molecules[1].atoms.at(1).a.type);
    const auto& lists = topology.molecules[0].lists;
    const auto proper =
        std::ranges::find_if(lists, [](const auto& list) { return list.type.is("dihedrals", 1); });
    ASSERT_NE(proper, lists.end());
    EXPECT_EQ(topology.parameters[proper->parameters_of(0)],
              (std::vector<double>{40, 8, 3, 50, 9, 3}));
}

TEST_F(Tpr, NamesNoGroupThatGromppAdded) {
    const std::string bytes =
        grompp(mixed_deck("pbc = xy\nnwall = 2\nwall-atomtype = Q P\nwall-density = 30 40\n"
                          "energygrps = Few\n"));
    const std::string mdp = tpr::decode(bytes).parameters.mdp;
    for (const char* line :
         {"energygrps = Few\n", "freezegrps = \n", "comm-grps = \n", "wall-density = 30 40\n"}) {
        EXPECT_NE(mdp.find(line), std::string::npos) << line;
    }
}

TEST_F(Tpr, RefusesByNameWhatTesseraLacks) {
    testing::DeckTexts texts = mixed_deck(methods_mdp);
    texts.topology = replaced(texts.topology, "[ cmap ]", "[ polarization ]\n1 2 1 0.1\n[ cmap ]");
    const Deck deck = deck_of(grompp(texts));
    EXPECT_TRUE(reports(deck, "a.tpr: error: rotation = yes: Tessera does not support enforced"));
    EXPECT_TRUE(reports(deck, "type Chain: Tessera does not support [ polarization ] type 1"));

    std::string bytes = grompp(mixed_deck(""));
    bytes[bytes.find("activeb", bytes.find("density-guided")) + 7] = 1;
    EXPECT_TRUE(reports(deck_of(bytes), "does not support density-guided simulation"));
    EXPECT_TRUE(reports(deck_of(replaced(bytes, "density-guided", "unknown-module")),
                        "unknown option 'unknown-module-simulation-active'"));
}

TEST_F(Tpr, RefusesOtherVersionsWithTheWayOn) {
    std::string bytes = grompp(mixed_deck(""));
    EXPECT_TRUE(reports(deck_of(replaced(bytes, "release", "patched")), "a format of its own"));
    const std::size_t version = bytes.find("release") - 13;
    bytes[version] = 110;
    EXPECT_TRUE(reports(deck_of(bytes), "gmx convert-tpr"));
    bytes[version] = static_cast<char>(139);
    EXPECT_TRUE(reports(deck_of(bytes), "has format 139, but Tessera reads formats 112 to 138"));
    EXPECT_TRUE(reports(deck_of("integrator = md\nnsteps = 10\n"), "this is not a .tpr file"));
}

TEST_F(Tpr, IsADeckByItsOptionOrItsExtension) {
    grompp(mixed_deck(""));
    const std::filesystem::path file = folder.path() / "topol.tpr";
    EXPECT_EQ(read({.deck = file}).system.atom_count(), 42);
    EXPECT_EQ(read({.run_input = file}).system.atom_count(), 42);
    EXPECT_TRUE(reports(read({.index = "a.ndx", .run_input = file}), "is a whole deck"));
    EXPECT_TRUE(reports(read({.deck = folder.path() / "none.tpr"}), "cannot read"));
}

/// While it lives, the process can grow by only so much.
class MemoryCap {
public:
    explicit MemoryCap(rlim_t growth) {
        getrlimit(RLIMIT_AS, &before_);
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit cap{std::min(pages * getpagesize() + growth, before_.rlim_cur),
                         before_.rlim_max};
        EXPECT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    }
    ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }
    MemoryCap(const MemoryCap&) = delete;
    MemoryCap& operator=(const MemoryCap&) = delete;

private:
    rlimit before_{};
};

TEST_F(Tpr, TruncatedAndDamagedFilesGetAnErrorInLittleMemory) {
    std::mt19937 random(1);
    for (const std::string& mdp : {annealed_mdp, methods_mdp}) {
        const std::string bytes = grompp(mixed_deck(mdp));
        const MemoryCap cap(rlim_t{512} << 20);
        for (std::size_t size = 60; size + 4 < bytes.size(); size += 1 + random() % 99) {
            ASSERT_TRUE(reports(deck_of(bytes.substr(0, size)), "damaged or cut short")) << size;
        }
        // The format has no checksum, so a changed position or parameter makes another valid file.
        int refused = 0;
        constexpr int trials = 400;
        for (int trial = 0; trial < trials; ++trial) {
            const std::array<std::string, 4> faults = {
                "\x7f\xff\xff\xff", "\xff\xff\xff\xff", "\x0f", {static_cast<char>(random())}};
            std::string damaged = bytes;
            const std::string& fault = faults[trial % faults.size()];
            damaged.replace(random() % (bytes.size() - 4), fault.size(), fault);
            refused += reports(deck_of(damaged), "damaged") ? 1 : 0;
        }
        EXPECT_GT(refused, trials / 3);
    }
}

}  // namespace
}  // namespace tessera::deck
