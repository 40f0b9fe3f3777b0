// The pull code on a gas that has no other forces.
#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <sstream>

#include "engine/device_simulation.h"
#include "forces/pull_force.h"
#include "plumed/plumed.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"
#include "support/format.h"
#include "testing/decks.h"
#include "testing/devices.h"
#include "testing/fluids.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

using ::testing::HasSubstr;
using Options = std::vector<std::string>;

/// Four blobs, of which the first lies across a corner of the box, and a sheet. The sixth group is
/// the sheet with cosine weighting.
DeckTexts gas(const Options& coordinates) {
    const Box box = {{4, 0, 0}, {0.5, 4, 0}, {-0.4, 0.7, 4}};
    const Vec3 blobs[] = {{0, 0, 0}, {0.6, -0.3, 0.4}, {0.5, 0.5, 0.8}, {-0.2, 0.9, 0.5}};
    std::mt19937 random(5);
    std::uniform_real_distribution<double> spread(-1, 1);
    std::vector<Vec3> positions;
    std::string index, mdp =
                           "rcoulomb = 0.5\nrvdw = 0.5\nrlist = 0.7\nverlet-buffer-tolerance = -1\n"
                           "comm-mode = none\npull = yes\npull-ngroups = 6\npull-cylinder-r = 1\n"
                           "pull-group2-weights = 1 2 0.5 1\npull-nstxout = 1\n"
                           "pull-group6-name = G5\npull-group6-pbcatom = -1\n";
    for (int group = 0; group < 5; ++group) {
        index += format("[ G{} ]\n", group + 1);
        mdp += format("pull-group{0}-name = G{0}\n", group + 1);
        for (int atom = 0; atom < (group < 4 ? 4 : 300); ++atom) {
            const Vec3 offset = {spread(random), spread(random), spread(random)};
            positions.push_back(box.wrapped(group < 4 ? blobs[group] + 0.2 * offset
                                                      : Vec3{1.4, 1.4, 0.2} * offset));
            index += format("{}\n", positions.size());
        }
    }
    mdp += format("pull-ncoords = {}\n", coordinates.size());
    for (int number = 1; number <= size_of(coordinates); ++number) {
        mdp += format("pull-coord{0}-k = 100\npull-coord{0}-geometry = ", number);
        for (const char sign : coordinates[number - 1])
            mdp += sign == '|' ? format("\npull-coord{}-", number) : std::string(1, sign);
        mdp += '\n';
    }
    return {mdp,
            "[ defaults ]\n1 2\n[ atomtypes ]\nA 10 0 A 0 0\n[ moleculetype ]\nM 1\n[ atoms ]\n"
            "1 A 1 M A 1 0 10\n2 A 1 M A 1 0 25\n[ system ]\ngas\n[ molecules ]\nM 158\n",
            gro_text(positions, box),
            {{"index.ndx", index}}};
}

// GROMACS's virial is that of a strain for these,
const Options with_whole_virial = {
    "distance|groups = 1 2|init = 0.3",
    "distance|groups = 1 3|dim = Y Y N|type = flat-bottom|init = 0.2",
    "distance|groups = 2 4|type = flat-bottom-high|init = 1.9",
    "direction|groups = 1 3|vec = 1 -2 2|type = constant-force",
    "angle|groups = 2 1 2 3|init = 150",
    "angle-axis|groups = 1 4|vec = 0 1 1|init = 70",
    "dihedral|groups = 1 2 2 3 3 4|init = -170",
    "transformation|expression = x1^x2 - sqrt(x3)/tan(x5) + atan2(x4,x7)*log10(x6) + tanh(x1)",
    "transformation|expression = (x1<9 && x2>0 ? sin(x8) : ln(-1)) + asin(x1/2)*acos(x2/2)",
    "transformation|expression = avg(sinh(x1), cosh(x2), abs(-x3)) + min(atan(x1), exp(x2))"};

// and not for these.
const Options with_part_of_virial = {
    "direction-periodic|groups = 1 2|vec = 1 0 0|init = 4.2", "direction-relative|groups = 1 2 3 4",
    "cylinder|groups = 5 2|vec = 0.1 0 1|init = 0.1",
    "direction|groups = 0 3|origin = 0.1 0.2 4|vec = 1 1 0", "distance|groups = 6 3|dim = N N Y"};

Options every_geometry() {
    Options all = with_whole_virial;
    all.insert(all.end(), with_part_of_virial.begin(), with_part_of_virial.end());
    return all;
}

double energy_at(const deck::Deck& deck, const State& state) {
    return reference::make_simulation(deck.system, deck.settings, state)
        ->potential()
        .energies[energy_term::pull];
}

TEST(Pull, ForcesMatchFiniteDifferences) {
    const deck::Deck deck = gas(every_geometry()).load();
    const auto forces =
        reference::make_simulation(deck.system, deck.settings, deck.state)->forces();
    for (int atom = 0; atom < 28; ++atom) {
        const int axis = atom % 3;
        State ahead = deck.state, behind = deck.state;
        ahead.positions[atom][axis] += 1e-6;
        behind.positions[atom][axis] -= 1e-6;
        EXPECT_NEAR(forces[atom][axis], (energy_at(deck, behind) - energy_at(deck, ahead)) / 2e-6,
                    1e-5)
            << atom;
    }
}

TEST(Pull, VirialMatchesAFiniteStrain) {
    const deck::Deck deck = gas(with_whole_virial).load();
    const Matrix3 virial =
        reference::make_simulation(deck.system, deck.settings, deck.state)->potential().virial;
    for (const auto& axes : {std::pair{0, 0}, {1, 1}, {2, 2}, {0, 1}}) {
        const auto strained = [&](double strain) {
            State state = deck.state;
            const auto move = [&](Vec3& point) {
                point[axes.first] += strain * point[axes.second];
            };
            std::ranges::for_each(state.positions, move);
            for (Vec3* edge : {&state.box.a, &state.box.b, &state.box.c}) move(*edge);
            return energy_at(deck, state);
        };
        EXPECT_NEAR(virial[axes.first][axes.second], (strained(1e-6) - strained(-1e-6)) / 4e-6,
                    1e-5);
    }
}

// Two groups that feel a constant force apart, in a bath so cold that only its friction acts.
TEST(Pull, AConstraintTakesUpTheWholeForceWhateverTheFriction) {
    const deck::Deck deck =
        gas({"distance|groups = 1 3|type = constraint|start = yes",
             "distance|groups = 1 3|type = constant-force"})
            .load({"integrator=sd", "tc-grps=System", "tau-t=0.005", "ref-t=0", "ld-seed=1"});
    const auto simulation = reference::make_simulation(deck.system, deck.settings, deck.state);
    simulation->advance(10);
    const std::vector<PullRow> rows = simulation->take_pull_rows();
    ASSERT_EQ(rows.size(), 10u);
    for (const PullRow& row : rows) EXPECT_NEAR(row.readings[0].force, 100, 1e-4) << row.step;
}

TEST(Pull, ExpressionsFollowTheUsualPrecedence) {
    const deck::Deck deck =
        gas({"distance|groups = 1 2", "transformation|expression = -2^2 + 2^3^2/4/2 - 1 - -3*t",
             "transformation|expression = (1 + 1 >= 2) + 2*(3 <= 2) + 4*(1 != 1) + log2(256)"})
            .load({"tinit=10"});
    const auto readings =
        reference::make_simulation(deck.system, deck.settings, deck.state)->potential().pull;
    EXPECT_NEAR(readings.at(1).value, 89, 1e-12);
    EXPECT_NEAR(readings.at(2).value, 9, 1e-12);
}

TEST(Pull, RefusesByName) {
    const std::pair<const char*, const char*> cases[] = {
        {"pull-coord1-type=external-potential", "Tessera does not support this"},
        {"pull-coord4-type=constraint", "it needs the geometry distance"},
        {"pull-coord1-type=constraint", "a constrained distance of zero"},
        {"pull-group1-pbcatom=-1", "cosine weighting needs one and the same axis"},
        {"pull-group2-pbcatom=-1", "takes no other weights"},
        {"pull-coord1-kk=1", "unknown option 'pull-coord1-kk'"},
        {"pull-coord1-groups=1 7", "none of the 6 pull groups"},
        {"pull-coord1-groups=1 0", "only the first group"},
        {"pull-coord1-groups=1 5", "pull-group5-pbcatom"},
        {"pull-coord1-geometry=direction", "needs a direction"},
        {"pull-coord1-init=-1", "negative distance"},
        {"pull-coord2-expression=x2", "'x2' is neither"},
        {"pull-coord2-expression=2 x1", "expected an operator at 'x1'"},
        {"pull-coord2-expression=ln(-x1)", "not finite"},
        {"pull-coord3-origin=2.5 2.5 0.8", "over 0.49 of the box"},
        {"pull-cylinder-r=0.001", "is empty"},
        {"pull-group2-weights=1 2", "the group has 4 atoms"}};
    const DeckTexts texts = gas({"distance|groups = 1 2", "transformation|expression = x1",
                                 "distance|groups = 0 3", "cylinder|groups = 5 2|vec = 0 0 1"});
    EXPECT_NO_THROW(texts.load());
    for (const auto& [option, complaint] : cases)
        EXPECT_THAT(problems_of(texts.read({option})), HasSubstr(complaint)) << option;
    EXPECT_THAT(problems_of(texts.read({"pull-coord1-type=constraint", "integrator=steep"})),
                HasSubstr("a minimiser cannot keep it"));
    EXPECT_THAT(problems_of(gas({"distance|groups = 6 1|dim = Y N N"}).read()),
                HasSubstr("does not lean"));
}

TEST(PullKernels, CompileForCuda) {
    SKIP_WITHOUT_CUDA_COMPILER();
    Options coordinates = every_geometry();
    coordinates.emplace_back("distance|groups = 1 2|type = constraint|start = yes");
    const deck::Deck deck = gas(coordinates).load({"pull-pbc-ref-prev-step-com=yes"});
    domain::Domain domain(*cuda_compiler(), deck.system, {8, 8}, false);
    gpu::Plan plan;
    const forces::PullForce pull(domain, deck.system, deck.settings);
    pull.add_start(plan, forces_and_energies, 0);
    pull.add_finish(plan, forces_and_energies, 0);
    EXPECT_EQ(plan.nodes().size(), 2u);
    pull.add_after_drift(plan, forces_and_energies, 0);
    EXPECT_EQ(plan.nodes().size(), 3u);
}

class PullOnDevice : public DeviceTest {};
ON_EVERY_DEVICE(PullOnDevice);

TEST_P(PullOnDevice, MatchesTheReference) {
    const deck::Deck deck = gas(every_geometry()).load({"pull-pbc-ref-prev-step-com=yes"});
    const int atoms = deck.system.atom_count();
    domain::Domain domain(device(), deck.system, {atoms, 0}, false);
    std::vector<float4> positions;
    std::vector<int> slots;
    for (int atom = 0; atom < atoms; ++atom) {
        positions.push_back(to_float4(deck.state.positions[atoms - 1 - atom]));
        slots.push_back(atoms - 1 - atom);
    }
    domain.atoms.positions.write(positions);
    domain.atoms.slot_of_atom.write(slots);
    domain.write_box(deck.state.box);
    forces::PullForce pull(domain, deck.system, deck.settings);
    pull.start_from(deck.state);
    gpu::Plan plan;
    pull.add_start(plan, forces_and_energies, 0);
    pull.add_finish(plan, forces_and_energies, 0);
    device().run(plan);

    std::vector<Vec3> wanted(atoms);
    const PullCode::Result want = PullCode(deck.system, deck.settings).evaluate(deck.state, wanted);
    const Potential got = domain.potential_sums.take_potential({});
    EXPECT_NEAR(got.energies[energy_term::pull], want.energy, 0.01);
    for (int row = 0; row < 3; ++row) EXPECT_LT(length(got.virial[row] - want.virial[row]), 0.02);
    const std::vector<float4> forces = domain.take_forces();
    for (int atom = 0; atom < atoms; ++atom)
        EXPECT_LT(length(to_vec3(forces[slots[atom]]) - wanted[atom]), 0.01) << atom;
}

/// It falls together, and so outgrows its lists.
Fluid falling_gas() {
    Fluid fluid = make_water(Box::rectangular(9, 9, 9), 1.1);
    fluid.settings.coulomb.method = Electrostatics::reaction_field;
    fluid.settings.integrator = Integrator::velocity_verlet;
    fluid.settings.pair_list = {.drift_tolerance = -1, .radius = 1.2, .interval = 5};
    State& state = fluid.state;
    for (int atom = 0; atom < fluid.system.atom_count(); ++atom)
        state.velocities[atom] = 8 * (Vec3{3, 3, 3} - state.positions[atom - atom % 3]);
    return fluid;
}

class PullRows : public DeviceTest {};
ON_EVERY_BACKEND(PullRows);

TEST_P(PullRows, ComeOnceThroughOverflowsAndFrames) {
    Fluid fluid = falling_gas();
    Settings& settings = fluid.settings;
    settings.pull = {.groups = {{.atoms = {0, 1, 2}}, {.atoms = {3, 4, 5}, .reference_atom = 3}},
                     .coordinates = {{.groups = {1, 2}, .reference = 1, .rate = 1, .k = 100}},
                     .follows_centres = true,
                     .output = {.value_interval = 1}};
    const State& state = fluid.state;
    engine::DeviceSimulation simulation(device(), fluid.system, settings, state,
                                        {.deterministic = true});
    const int capacity = simulation.context().stages().list.capacity().entries;
    simulation.advance(12);
    simulation.forces();
    simulation.set_state(simulation.state());
    simulation.advance(28);
    EXPECT_GT(simulation.context().stages().list.capacity().entries, capacity);

    const auto twin = reference::make_simulation(fluid.system, settings, state);
    twin->advance(40);
    const std::vector<PullRow> got = simulation.take_pull_rows(), want = twin->take_pull_rows();
    ASSERT_EQ(got.size(), 40u);
    for (int step = 0; step < 40; ++step) {
        EXPECT_EQ(got[step].step, step);
        EXPECT_NEAR(got[step].readings.at(0).force, want[step].readings.at(0).force, 0.01) << step;
    }
}

TEST(Plumed, WithKernelAddsEachHillOnceThroughOverflows) {
    if (std::getenv("PLUMED_KERNEL") == nullptr) GTEST_SKIP() << "needs PLUMED_KERNEL";
    const Fluid fluid = falling_gas();
    const ScratchFolder folder;
    folder.write("plumed.dat",
                 format("d: DISTANCE ATOMS=1,4\nMETAD ARG=d PACE=1 HEIGHT=1 SIGMA=0.1 FILE={}\n",
                        (folder.path() / "HILLS").string()));
    const auto bias = std::make_shared<plumed::Plumed>(folder.path() / "plumed.dat",
                                                       folder.path() / "log", mpi::Communicator());
    bias->start(fluid.system, fluid.settings, Bias::Use::new_run, {});
    gpu::Device* device = device_for(Target::cpu);
    if (device == nullptr) GTEST_SKIP() << "needs a CPU device";
    engine::DeviceSimulation simulation(*device, fluid.system, fluid.settings, fluid.state,
                                        {.deterministic = true, .bias = bias});
    const int capacity = simulation.context().stages().list.capacity().entries;
    simulation.advance(40);
    State state = simulation.state();
    bias->save(state.forces);
    EXPECT_GT(simulation.context().stages().list.capacity().entries, capacity);

    std::istringstream hills(read_file(folder.path() / "HILLS"));
    int step = 0;
    for (std::string line; std::getline(hills, line);) {
        if (line.starts_with('#')) continue;
        EXPECT_NEAR(std::stod(line), ++step * fluid.settings.time_step, 1e-9);
    }
    EXPECT_EQ(step, 40);
}

}  // namespace
}  // namespace tessera::testing
