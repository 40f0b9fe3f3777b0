// Small decks, through the reader and the reference backend, against GROMACS in double precision.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "deck/deck.h"
#include "model/corrections.h"

#include "reference/force_field.h"
#include "samples.h"
#include "support/arithmetic.h"
#include "support/format.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

struct Answer {
    std::vector<std::string> names;
    std::map<std::string, double> values;
    std::vector<double> forces;
};

/// The first row of an xvg file, without its time.
std::vector<double> read_xvg(const std::filesystem::path& path, std::vector<std::string>& legends) {
    std::istringstream text(read_file(path));
    std::string line;
    while (std::getline(text, line) && (line[0] == '#' || line[0] == '@')) {
        if (!line.starts_with("@ s") || line.find(" legend ") == std::string::npos) continue;
        const std::size_t quote = line.find('"');
        legends.push_back(line.substr(quote + 1, line.rfind('"') - quote - 1));
    }
    std::istringstream row(line);
    std::vector<double> values;
    double value = 0;
    for (row >> value; row >> value;) values.push_back(value);
    return values;
}

Answer ask_gromacs(const std::filesystem::path& folder) {
    const std::string command =
        "cd '" + folder.string() +
        "' && export OMP_NUM_THREADS=1 GMX_DD_SINGLE_RANK=0 GMX_NBNXN_EWALD_ANALYTICAL=1 && ("
        "gmx_d -quiet grompp -f run.mdp -r restraint.gro -n index.ndx -maxwarn 20 &&"
        "gmx_d -quiet mdrun -nt 1 -pin off -noconfout -tableb table_*.xvg &&"
        "seq 99 | gmx_d -quiet energy -dp &&"
        "echo 0 | gmx_d -quiet traj -f traj.trr -of -fp) > gromacs.txt 2>&1";
    if (std::system(command.c_str()) != 0)
        throw std::runtime_error(read_file(folder / "gromacs.txt"));
    Answer answer;
    const std::vector<double> values = read_xvg(folder / "energy.xvg", answer.names);
    for (int k = 0; k < size_of(values); ++k) answer.values[answer.names.at(k)] = values[k];
    std::vector<std::string> ignored;
    answer.forces = read_xvg(folder / "force.xvg", ignored);
    return answer;
}

std::string as_gro(const std::vector<Vec3>& positions, const Box& box) {
    std::string text = format("sample\n{}\n", positions.size());
    for (const Vec3 position : positions) {
        text += format("    1MOL      C    1{:12.7f}{:12.7f}{:12.7f}\n", position.x, position.y,
                       position.z);
    }
    return text + format("{} {} {} 0 0 {} 0 {} {}\n", box.a.x, box.b.y, box.c.z, box.b.x, box.c.x,
                         box.c.y);
}

/// A deck of one kind of molecule: a chain of 12 atoms, charged in all.
struct TermLayout {
    std::string name;
    std::string options;
    std::string terms;
    std::string after_molecules;
    int first_site = 13;
    bool compares_forces = true;
    bool compares_virial = true;
    int molecules = 5;
};

void PrintTo(const TermLayout& layout, std::ostream* stream) {
    *stream << layout.name;
}

constexpr int chain_length = 12;

std::string topology_of(const TermLayout& layout) {
    std::string text =
        "[ defaults ]\n1 2 yes 0.5 0.8\n[ atomtypes ]\nA 6 12 0 A 0.12 0.9\nB 6 12 0 A 0.08 2.0\n"
        "[ cmaptypes ]\nA B A B A 1 24 24";
    for (int point = 0; point < 24 * 24; ++point) {
        text += format(" {}{:.3f}", point % 8 == 0 ? "\\\n" : "", 5 * std::sin(point * point));
    }
    text += "\n[ moleculetype ]\nchain 3\n[ atoms ]\n";
    for (int atom = 1; atom <= chain_length; ++atom) {
        text += format("{0} {1} 1 MOL C {0} {2} {3}\n", atom, atom % 2 == 1 ? "A" : "B",
                       atom % 2 == 1 ? 0.3 : -0.27, atom < layout.first_site ? 10 + atom : 0);
    }
    text += "[ bonds ]\n";
    for (int atom = 1; atom < chain_length; ++atom) text += format("{} {} 5\n", atom, atom + 1);
    return text + format("{}\n[ system ]\nsample\n[ molecules ]\nchain {}\n{}\n", layout.terms,
                         layout.molecules, layout.after_molecules);
}

/// A wave, in a table whose forces are left to be derived unless it `has_forces`.
std::string table_of(double start, double end, double frequency, bool has_forces = true) {
    constexpr int intervals = 90;
    std::string text = "# a wave\n@ title \"table\"\n";
    for (int point = 0; point <= intervals; ++point) {
        const double x = start + (end - start) * point / intervals;
        text += format("{} {} {}\n", x, 2 + std::sin(frequency * x + 1),
                       has_forces ? -frequency * std::cos(frequency * x + 1) : 0);
    }
    return text;
}

void write_deck(const TermLayout& layout, const ScratchFolder& folder) {
    SampleSystem sample;
    sample.add(chain_molecule(chain_length), layout.molecules);
    sample.place_restraints();
    Box box = sample.state.box;
    folder.write("conf.gro", as_gro(sample.state.positions, box));
    box.c *= 1.02;
    folder.write("restraint.gro", as_gro(sample.system.restraint_positions, box));
    folder.write("topol.top", topology_of(layout));
    folder.write("table_b0.xvg", table_of(0, 0.9, 20));
    folder.write("table_b12.xvg", table_of(0, 2.25, 7, false));
    folder.write("table_a0.xvg", table_of(0, 180, 0.05));
    folder.write("table_d3.xvg", table_of(-180, 180, 2 * std::acos(-1.0) / 180));
    folder.write("run.mdp",
                 "continuation = yes\nnstfout = 1\nverlet-buffer-tolerance = -1\n"
                 "rlist = 1.15\nnstlist = 1\n" +
                     layout.options + "\n");
    std::string index = "[ System ]\n";
    for (int atom = 1; atom <= chain_length * layout.molecules; ++atom)
        index += format("{}\n", atom);
    if (layout.molecules > 2) index += "[ one ]\n1 2 3 16 17\n[ two ]\n4 5 13 14 30\n";
    folder.write("index.ndx", index);
}

void expect_value(const Answer& answer, const std::string& name, double value) {
    ASSERT_TRUE(answer.values.contains(name)) << name;
    const double expected = answer.values.at(name);
    EXPECT_NEAR(value, expected, 1e-9 + 2e-6 * std::abs(expected)) << name;
}

void expect_groups(const Answer& answer, const System& system, const Potential& potential) {
    const std::vector<std::string>& names = system.energy_groups.names;
    for (int second = 0; second < size_of(names) && size_of(names) > 1; ++second) {
        // GROMACS 2022.5 books every 1-4 pair between the first group and the later of its two.
        GroupPairEnergies column;
        for (int first = 0; first <= second; ++first) {
            const GroupPairEnergies& pair =
                potential.group_pairs[group_pair_index(first, second, size_of(names))];
            const std::string groups = names[first] + "-" + names[second];
            expect_value(answer, "Coul-SR:" + groups, pair.coulomb_short_range);
            expect_value(answer, "LJ-SR:" + groups, pair.lj_short_range);
            column.coulomb_14 += pair.coulomb_14;
            column.lj_14 += pair.lj_14;
        }
        const auto in_column = [&](const std::string& term) {
            double sum = 0;
            for (int first = 0; first <= second; ++first) {
                sum += answer.values.at(format("{}:{}-{}", term, names[first], names[second]));
            }
            return sum;
        };
        EXPECT_NEAR(column.coulomb_14, in_column("Coul-14"), 1e-4);
        EXPECT_NEAR(column.lj_14, in_column("LJ-14"), 1e-5);
    }
}

class AgainstGromacs : public ::testing::TestWithParam<TermLayout> {};

TEST_P(AgainstGromacs, EnergiesForcesAndVirialAgree) {
    if (std::system("command -v gmx_d > /dev/null") != 0) GTEST_SKIP() << "needs gmx_d";
    const ScratchFolder folder;
    write_deck(GetParam(), folder);
    const Answer answer = ask_gromacs(folder.path());
    const deck::Deck deck = deck::read({.deck = folder.path()});
    for (const deck::Problem& problem : deck.problems) {
        ASSERT_NE(problem.severity, deck::Problem::Severity::error) << to_string(problem);
    }
    const reference::Evaluation result =
        reference::ForceField(deck.system, deck.settings).compute(deck.state);
    const Potential& potential = result.potential;
    const std::vector<Vec3>& forces = result.forces;

    const std::vector<std::string> names = potential.energies.terms();
    for (const std::string& term : names) expect_value(answer, term, potential.energies[term]);
    std::vector<std::string> listed(answer.names.begin(),
                                    std::ranges::find(answer.names, "Potential"));
    std::erase(listed, "D.R.Viol. (nm)");  // no energy
    EXPECT_EQ(names, listed);
    expect_groups(answer, deck.system, potential);

    if (!GetParam().compares_forces) return;

    // GROMACS takes -E/V for the virial of a net charge's background, where a strain gives -E/2.
    const double volume = deck.state.box.volume();
    const VolumeTerm background = Corrections(deck.system, deck.settings).net_charge;
    const double known_excess = (background.virial + background.energy / volume) / volume;
    for (int element = 0; element < 9 && GetParam().compares_virial; ++element) {
        const int row = element / 3, column = element % 3;
        const double expected = answer.values.at(format("Vir-{}{}", "XYZ"[row], "XYZ"[column])) +
                                (row == column ? known_excess : 0);
        EXPECT_NEAR(potential.virial[row][column], expected, 1e-6 * length(potential.virial[row]))
            << "virial " << row << column;
    }
    ASSERT_EQ(answer.forces.size(), 3 * forces.size());
    for (std::size_t atom = 0; atom < forces.size(); ++atom) {
        const Vec3 expected{answer.forces[3 * atom], answer.forces[3 * atom + 1],
                            answer.forces[3 * atom + 2]};
        EXPECT_LT(length(forces[atom] - expected), 1e-4 + 1e-6 * length(expected))
            << "atom " << atom;
    }
}

const std::string bonds = R"([ bonds ]
1 2 1 0.13 9000
2 3 2 0.13 2e5
3 4 3 0.13 40 15
4 5 4 0.13 5000 -4
5 6 6 0.13 9000
6 7 7 0.3 900
7 8 10 0.142 0.147 0.156 9000
8 9 10 0.16 0.2 0.3 9000)";

const std::string angles = R"([ angles ]
1 2 3 1 100 90
2 3 4 2 100 90
3 4 5 3 0.12 0.18 4000
4 5 6 4 0.12 0.13 0.2 4000
5 6 7 5 100 90 0.2 3000
6 7 8 6 100 1 20 50 -30 40
7 8 9 9 0.4 2000
8 9 10 10 100 90)";

const std::string dihedrals = R"([ dihedrals ]
1 2 3 4 1 40 8 3
1 2 3 4 9 -70 3 0
4 3 2 1 9 110 5 -2
2 3 4 5 2 170 10
3 4 5 6 3 9 12 -13 -3 26 -31
4 5 6 7 4 160 8 2
5 6 7 8 5 4 -3 7 2
6 7 8 9 10 70 0.5
7 8 9 10 11 3 2 -4 5 3 -2
[ cmap ]
7 8 9 10 11 1
[ dihedral_restraints ]
9 10 11 12 1 -160 30 20)";

const std::string pairs = "[ pairs ]\n1 4 1\n2 5 1 0.2 0.4\n3 6 2 0.6 0.4 -0.9 0.2 0.5";

const std::string restraints = R"([ position_restraints ]
1 1 900 500 200
2 1 0 0 700
2 2 1 0.05 900
3 2 2 0.05 900
4 2 3 0.02 900
5 2 4 -0.2 900
6 2 5 0.02 900
7 2 6 0.05 900
8 2 7 -0.2 900
9 2 8 0.05 900
10 2 1 -0.3 900
11 2 1 0.3 900)";

const std::string means = R"([ virtual_sites2 ]
7 3 4 1 -0.5
8 5 6 1 0.3
[ virtual_sites3 ]
9 4 5 6 1 0.2 0.5
[ virtual_sitesn ]
10 1 3 4 5 6
11 2 2 3 4 5 6
12 3 4 1 5 2 6 4
[ exclusions ]
7 1 2 3 4 5 6 8 9 10 11 12
8 1 2 3 4 5 6 9 10 11 12
9 1 2 3 4 5 6 10 11 12
10 1 2 3 4 5 6
11 1 2 3 4 5 6
12 1 2 3 4 5 6)";

const std::string frames = R"([ virtual_sites2 ]
7 5 6 2 0.25
[ virtual_sites3 ]
8 5 4 6 2 0.4 -0.1
9 6 5 4 3 120 0.1
10 7 5 4 4 -0.3 -0.4 4
[ virtual_sites4 ]
11 5 3 4 6 2 0.9 1.1 0.1
12 10 9 4 6 2 0.9 1.1 -0.2)";

const std::string tabulated = R"([ bonds ]
1 2 8 0 30
1 9 8 12 5
2 12 9 12 -4
3 4 9 0 10 0 20
[ angles ]
3 4 5 8 0 25
[ dihedrals ]
1 2 3 4 8 3 6
9 7 6 5 8 3 -2)";

const std::string distance_restraints = R"([ distance_restraints ]
1 2 1 0 1 0.2 0.3 0.4 1
1 6 1 1 1 0.0 0.1 0.9 2
2 7 1 1 1 0.0 0.1 0.9 2
3 8 1 2 1 0.0 0.1 0.12 1.5
4 8 1 2 1 0.0 0.1 0.12 1.5
9 12 1 2 1 0.0 0.1 0.12 1.5
5 9 1 3 2 0.0 0.1 0.9 1
5 10 1 3 2 0.0 0.1 0.9 1
2 3 1 4 1 0.0 0.5 0.9 1)";

const std::string angle_restraints = R"([ angle_restraints ]
1 2 5 9 1 40 25 1
7 6 7 10 1 120 15 3
[ angle_restraints_z ]
2 8 1 20 30 2)";

const std::string pme = "coulombtype = PME\n";

INSTANTIATE_TEST_SUITE_P(
    , AgainstGromacs,
    ::testing::Values(
        TermLayout{"bonds", "coulomb-modifier = none\nvdw-modifier = none\nDispCorr = AllEnerPres",
                   bonds},
        TermLayout{"angles", "coulombtype = reaction-field\nepsilon-r = 2\nepsilon-rf = 30",
                   angles},
        TermLayout{"dihedrals", "epsilon-r = 0\nDispCorr = AllEner", dihedrals},
        TermLayout{"pairs_in_groups", "energygrps = one two\nepsilon-r = 3\nDispCorr = Ener",
                   pairs},
        TermLayout{"tabulated", "", tabulated},
        TermLayout{.name = "distance_restraints",
                   .options = "disre = simple\ndisre-fc = 700",
                   .terms = distance_restraints,
                   .molecules = 1},
        TermLayout{.name = "equal_weighting",
                   .options = "disre = simple\ndisre-weighting = equal",
                   .terms = distance_restraints,
                   .molecules = 1},
        // GROMACS 2022.5 shifts the wrong end of a pair that crosses a face of the box.
        TermLayout{.name = "angle_restraints", .terms = angle_restraints, .compares_virial = false},
        TermLayout{"fixed_restraints", "", restraints},
        TermLayout{"scaled_restraints", "refcoord-scaling = all", restraints},
        TermLayout{"centred_restraints", "refcoord-scaling = com", restraints},
        TermLayout{"sites_as_means", "", means, "", 7},
        // GROMACS 2022.5 loses the force on this kind of site: its forces do not sum to zero.
        TermLayout{.name = "site_on_an_atom",
                   .terms = "[ virtual_sites1 ]\n12 10 1",
                   .first_site = 12,
                   .compares_forces = false},
        TermLayout{"sites_in_frames", "electric-field-y = 0.5 0 0 0", frames, "", 7},
        TermLayout{
            "intermolecular", "", "",
            "[ intermolecular_interactions ]\n[ bonds ]\n2 40 6 0.5 100\n[ angles ]\n1 2 40 1 "
            "90 50"},
        TermLayout{"pulsed_field",
                   "tinit = 0.7\nelectric-field-x = 2 30 0.5 0.3\nelectric-field-z = 1 8 0 0"},
        TermLayout{
            "force_switch",
            pme + "pme-order = 5\nrcoulomb = 1.1\nvdw-modifier = force-switch\nrvdw-switch = 0.7\n"
                  "DispCorr = AllEnerPres"},
        TermLayout{"potential_switch",
                   pme + "pme-order = 6\ncoulomb-modifier = none\nvdw-modifier = potential-switch\n"
                         "rvdw-switch = 0.5\nDispCorr = AllEnerPres"},
        TermLayout{"shift_at_odd_cutoff", "rcoulomb = 0.9337\nrvdw = 0.9337\nDispCorr = EnerPres"},
        TermLayout{"shift_at_long_cutoff", "rcoulomb = 1.1\nrvdw = 1.1\nDispCorr = EnerPres"},
        TermLayout{"lj_pme", pme + "vdwtype = PME\nDispCorr = EnerPres\nenergygrps = one two",
                   pairs},
        TermLayout{"lj_pme_alone", "vdwtype = PME\nvdw-modifier = none\nDispCorr = AllEnerPres"}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace tessera::testing
