// Tests that run under mpirun, each on all ranks at once: engine_on_ranks [BACKEND]
// [GTEST_OPTION...]
#include <gtest/gtest.h>

#include "domain/transfer.h"
#include "engine/collapsing_gas.h"
#include "engine/device_simulation.h"
#include "engine/droplet.h"
#include "engine/on_ranks/on_ranks.h"
#include "model/thermodynamics.h"
#include "mpi/placement.h"

#include "testing/decks.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

using engine::DeviceSimulation;
using engine::SimulationOptions;

struct Ending {
    State state;
    Sample sample;
    int newcomers = 0;  // atoms that this rank did not start with
};

Ending run(const deck::Deck& deck, int steps, const SimulationOptions& options,
           const mpi::Communicator& ranks) {
    DeviceSimulation simulation(*device, deck.system, deck.settings, deck.state, options, ranks);
    std::vector<bool> owned_at_start(deck.system.atom_count());
    for (const AtomRecord& record : download(simulation.context().stages().domain))
        owned_at_start[record.info.atom] = true;
    simulation.constrain_start();
    simulation.advance(steps);
    Ending ending = {simulation.state()};
    for (const AtomRecord& record : download(simulation.context().stages().domain))
        ending.newcomers += !owned_at_start[record.info.atom];
    simulation.advance_measured();
    ending.sample = simulation.take_samples().back();
    return ending;
}

double rms_distance(const State& first, const State& second, Vec3 offset = {}) {
    double sum = 0;
    for (int atom = 0; atom < size_of(first.positions); ++atom) {
        sum += square(length(
            first.box.nearest_image(first.positions[atom] - second.positions.at(atom) - offset)));
    }
    return std::sqrt(sum / size_of(first.positions));
}

/// Returns whether any atom changed ranks.
bool expect_as_one_rank(const deck::Deck& deck, int steps, double rms_limit,
                        const SimulationOptions& options = {}) {
    const Ending several = run(deck, steps, options, world());
    if (world().is_root()) {
        const Ending one = run(deck, steps, {.mesh = options.mesh}, {});
        EXPECT_LT(rms_distance(several.state, one.state), rms_limit);
        const Thermodynamics thermodynamics(deck.system, deck.settings);
        EXPECT_NEAR(thermodynamics.observe(several.sample).pressure,
                    thermodynamics.observe(one.sample).pressure, 1e4 * rms_limit);
    }
    return world().any(several.newcomers > 0);
}

deck::Deck make_droplet(const std::string& electrostatics) {
    return peptide_droplet(0.9, {"coulombtype=" + electrostatics, "rlist=1.15", "nstlist=5"});
}

deck::Deck in_flight(deck::Deck deck, Vec3 velocity) {
    for (Vec3& own : deck.state.velocities) own += velocity;
    return deck;
}

TEST(Decomposed, FollowsOneRankInBothMeshModes) {
    const deck::Deck deck = load_moving("peptide", short_lists);
    for (const int pme_ranks : {0, 1}) {
        SCOPED_TRACE(pme_ranks);
        const bool migrated = expect_as_one_rank(deck, 50, 2e-4, {.pme_ranks = pme_ranks});
        EXPECT_EQ(migrated, world().size() - pme_ranks > 1);
    }
}

TEST(Decomposed, FollowsOneRankWithACompactMesh) {
    EXPECT_TRUE(expect_as_one_rank(load_moving("peptide", short_lists), 50, 2e-4,
                                   {.mesh = engine::MeshKind::compact}));
}

TEST(Decomposed, KeepsItsPlansThroughSearches) {
    const deck::Deck deck = load_moving("peptide", short_lists);
    DeviceSimulation simulation(*device, deck.system, deck.settings, deck.state,
                                {.deterministic = true, .mesh = engine::MeshKind::compact},
                                world());
    simulation.constrain_start();
    const int revision = simulation.context().revision();
    simulation.advance(4 * simulation.restart_interval());
    EXPECT_EQ(simulation.context().revision(), revision);
}

TEST(Decomposed, CouplesAndConstrainsAcrossFaces) {
    deck::Deck deck =
        load_moving("peptide", {"constraints=all-bonds", "pcoupl=C-rescale", "tau-p=1", "ref-p=1",
                                "compressibility=4.5e-5", "nstpcouple=5"});
    deck.settings.pair_list = {.drift_tolerance = -1, .radius = 1.05, .interval = 20};
    const Vec3 corner = deck.state.positions[10];
    for (Vec3& position : deck.state.positions) position -= corner;
    expect_as_one_rank(deck, 60, 1e-4);
}

TEST(Decomposed, DeterministicRestartRepeatsTheRun) {
    const deck::Deck deck = load_moving("peptide", short_lists);
    DeviceSimulation whole(*device, deck.system, deck.settings, deck.state, {.deterministic = true},
                           world());
    whole.constrain_start();
    whole.advance(whole.restart_interval());
    State middle = whole.state();
    for (std::vector<Vec3>* values : {&middle.positions, &middle.velocities}) {
        values->resize(deck.system.atom_count());
        world().broadcast(std::as_writable_bytes(std::span(*values)));
    }
    DeviceSimulation restarted(*device, deck.system, deck.settings, middle, {.deterministic = true},
                               world());
    whole.advance(15);
    restarted.advance(15);
    const State first = whole.state(), second = restarted.state();
    EXPECT_TRUE(first.positions == second.positions && first.velocities == second.velocities);
}

// Uniform motion changes nothing inside the droplet. Each flight spans the box, so with fixed
// domains the diagonal ones pass through edges and corners, and most domains are empty most of the
// time.
TEST(Droplet, CrossesEveryFaceEdgeAndCorner) {
    constexpr int steps = 25;
    const deck::Deck droplet = make_droplet("reaction-field");
    const Ending at_rest = run(droplet, steps, {.deterministic = true}, {});
    const double speed = droplet.state.box.a.x / (steps * droplet.settings.time_step);
    for (int way = 0; way < 27; ++way) {
        SCOPED_TRACE(way);
        const Vec3 direction = {way % 3 - 1.0, std::floor(way % 9 / 3.0) - 1,
                                std::floor(way / 9.0) - 1};
        const Ending moved =
            run(in_flight(droplet, speed * direction), steps, {.deterministic = true}, world());
        EXPECT_NEAR(moved.sample.potential.energies.potential(),
                    at_rest.sample.potential.energies.potential(), 0.5);
        EXPECT_TRUE(!world().is_root() || rms_distance(moved.state, at_rest.state) < 1e-4);
    }
}

TEST(Droplet, OutrunsItsPatchOfTheMesh) {
    expect_as_one_rank(in_flight(make_droplet("PME"), {70, -60, 80}), 25, 2e-4);
}

// A deterministic run's domains are fixed, so the middle one has to take in the gas.
TEST(Regrowth, LeavesEveryIntegratorWithTheReference) {
    for (const char* integrator : {"md", "md-vv", "sd", "cg"}) {
        SCOPED_TRACE(integrator);
        const deck::Deck deck = collapsing_gas(integrator);
        DeviceSimulation simulation(*device, deck.system, deck.settings, deck.state,
                                    {.deterministic = true}, world());
        const int slots = owned_slots(simulation), capacity = list_capacity(simulation);
        const Collapse found = collapse(simulation, deck.settings);
        EXPECT_TRUE(world().any(owned_slots(simulation) > slots)) << "no rank grew";
        EXPECT_TRUE(world().any(list_capacity(simulation) > capacity)) << "no list overflowed";
        // Conjugate gradients forget the last forces in a regrowth, which bends their path a
        // little.
        const double share = deck.settings.minimises() ? 1e-4 : 1e-5;
        if (world().is_root()) expect_as_reference(found, deck, share);
    }
}

TEST(SharedDecks, ConstraintsAndSitesCrossFaces) {
    SKIP_WITHOUT_SHARED_FOLDER();
    for (const char* name : {"berger-dppc", "vsite-hydrogens", "martini2-membrane"}) {
        SCOPED_TRACE(name);
        expect_as_one_rank(load_moving(shared_folder() / "decks" / name), 20, 1e-4);
    }
}

TEST(SharedDecks, DhfrFollowsOneRank) {
    SKIP_WITHOUT_SHARED_FOLDER();
    std::vector<std::string> settings = short_lists;
    settings.emplace_back("tcoupl=no");
    const deck::Deck deck = load_moving(shared_folder() / "bench/dhfr", settings);
    for (const auto mesh : {engine::MeshKind::of_deck, engine::MeshKind::compact})
        EXPECT_TRUE(expect_as_one_rank(deck, 200, 0.002, {.pme_ranks = 0, .mesh = mesh}));
}

}  // namespace
}  // namespace tessera::testing

int main(int argc, char** argv) {
    using namespace tessera;
    const mpi::Session session;
    ::testing::InitGoogleTest(&argc, argv);
    const mpi::Placement placement =
        mpi::place({argc > 1 ? argv[1] : "opencl"}, mpi::Session::world());
    tessera::testing::device = placement.device.get();
    return RUN_ALL_TESTS();
}
