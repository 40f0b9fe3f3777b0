#include "engine/mesh_choice.h"

#include <gtest/gtest.h>

#include "engine/gpu_count.h"
#include "engine/run_setup.h"
#include "support/errors.h"
#include "testing/fluids.h"

namespace tessera::engine {
namespace {

/// A cube of water, without its positions.
testing::Fluid cube_of_water(double edge) {
    testing::Fluid water = testing::make_water(Box::rectangular(2, 2, 2));
    water.system.blocks[0].count = static_cast<int>(33 * edge * edge * edge);
    water.state = {.box = Box::rectangular(edge, edge, edge)};
    water.settings.mesh.grid.fill(static_cast<int>(edge / 0.11));
    return water;
}

bool goes_compact(const testing::Fluid& fluid, const SimulationOptions& options, int ranks) {
    return choose_mesh(fluid.system, fluid.settings, fluid.state.box, options, ranks, true)
        .compact.has_value();
}

TEST(MeshChoice, IsCompactOnSeveralRanksUnlessSomethingNeedsTheDecks) {
    const testing::Fluid water = cube_of_water(20);
    const SimulationOptions usual = {.mesh = MeshKind::fastest};
    EXPECT_TRUE(goes_compact(water, usual, 8));
    EXPECT_TRUE(goes_compact(water, {.mesh = MeshKind::compact}, 1));
    EXPECT_FALSE(goes_compact(water, {.untuned = true, .mesh = MeshKind::fastest}, 8));
    EXPECT_FALSE(goes_compact(water, {.pme_ranks = 0, .mesh = MeshKind::fastest}, 8));
    EXPECT_THROW(goes_compact(water, {.pme_ranks = 1, .mesh = MeshKind::compact}, 8), InputError);

    testing::Fluid with_dispersion = water;
    with_dispersion.settings.van_der_waals.pme = true;
    EXPECT_FALSE(goes_compact(with_dispersion, usual, 8));
    EXPECT_FALSE(goes_compact(cube_of_water(100), usual, 512)) << "too large to repeat";
}

TEST(MeshChoice, HasTheNarrowWindowOnOneRankUnlessTheSystemIsSmall) {
    const auto mesh_of = [](double edge, const SimulationOptions& options) {
        const testing::Fluid water = cube_of_water(edge);
        return choose_mesh(water.system, water.settings, water.state.box, options, 1, true).compact;
    };
    const SimulationOptions usual = {.mesh = MeshKind::fastest};
    const MeshSettings narrow = mesh_of(7, usual).value();
    EXPECT_EQ(narrow.order, 4);
    EXPECT_LT(1.5 * narrow.points(), cube_of_water(7).settings.mesh.points());
    EXPECT_EQ(mesh_of(7, {.mesh = MeshKind::compact}).value().order, 5);
    EXPECT_FALSE(mesh_of(5, usual));
    EXPECT_FALSE(mesh_of(7, {.untuned = true, .mesh = MeshKind::fastest}));
    EXPECT_FALSE(mesh_of(7, {.mesh = MeshKind::of_deck}));
}

TEST(MeshChoice, ACompactMeshIsChosenAnewForABoxThatHasGrown) {
    testing::Fluid water = testing::make_water(Box::rectangular(3, 3, 3));
    water.settings.pair_list.drift_tolerance = -1;
    RunSetup setup(water.system, water.settings, water.state, {.mesh = MeshKind::compact}, {}, {});
    const MeshSettings first = setup.settings.mesh;
    const auto mesh_for = [&](double height) {
        ListConditions conditions = setup.conditions;
        conditions.edges.z = height;
        setup.choose_lists_for(conditions);
        return setup.settings.mesh;
    };
    EXPECT_EQ(mesh_for(3.03), first);
    EXPECT_GT(mesh_for(4.5).grid[2], first.grid[2]);
    EXPECT_EQ(mesh_for(4.5).splitting_bandwidth, first.splitting_bandwidth);
    EXPECT_EQ(mesh_for(3), first);
}

TEST(GpuCount, LeavesOutGpusThatWouldNotPay) {
    const mpi::GpuSeats eight = {.count = 8, .compute_units = 132, .memory_bytes = 80e9};
    const auto gpus = [](double edge, const SimulationOptions& options,
                         const mpi::GpuSeats& seats) {
        const testing::Fluid water = cube_of_water(edge);
        return choose_gpu_count(water.system, water.settings, water.state.box, options, seats).gpus;
    };
    const SimulationOptions usual = {.mesh = MeshKind::fastest};
    EXPECT_EQ(gpus(6, usual, eight), 1);
    EXPECT_GE(gpus(23, usual, eight), 4);
    mpi::GpuSeats joined = eight;
    joined.has_mailboxes = true;
    EXPECT_EQ(gpus(6, usual, joined), 1);
    EXPECT_GT(gpus(14, usual, joined), gpus(14, usual, eight));
    EXPECT_EQ(gpus(23, {.untuned = true}, eight), 1) << "the deck's mesh sends too much";
    EXPECT_GT(gpus(23, {.untuned = true}, {.count = 8, .compute_units = 132, .memory_bytes = 1e9}),
              1);
    EXPECT_EQ(gpus(6, {.device = {.devices = {0, 1, 2, 3, 4, 5, 6, 7}}}, eight), 8);
}

}  // namespace
}  // namespace tessera::engine
