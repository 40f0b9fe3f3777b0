#include <random>

#include "search/census.h"
#include "search/listed.h"
#include "search/scenarios.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

/// Moves every atom by the same distance in a random direction, and prunes.
void jiggle_and_prune(const Listed& listed, double distance) {
    std::mt19937 random(3);
    std::normal_distribution<double> normal;
    std::vector<float4> positions = listed.domain.atoms.positions.read();
    for (float4& position : positions) {
        const Vec3 way = {normal(random), normal(random), normal(random)};
        if (position.x == float{PADDING_POSITION}) continue;
        position = to_float4(to_vec3(position) + distance / length(way) * way, position.w);
    }
    listed.domain.atoms.positions.write(positions);
    gpu::Plan plan;
    listed.list.add_prune(plan);
    listed.domain.device.run(plan);
}

void expect_every_pair_once(const Listed& listed, double radius) {
    const auto pairs = census(listed.domain, listed.list, radius);
    int wrong_count = 0, wrong_exclusion = 0;
    for (const auto& [key, facts] : pairs) {
        wrong_count += facts.times_listed != 1;
        wrong_exclusion += facts.listed_as_excluded != (key[0] / 3 == key[1] / 3);
    }
    EXPECT_GT(pairs.size(), 1000u);
    EXPECT_EQ(wrong_count, 0);
    EXPECT_EQ(wrong_exclusion, 0);
}

class PairLists : public DeviceTest {};
ON_EVERY_DEVICE(PairLists);

TEST_P(PairLists, SearchFindsEveryPairOnce) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        Listed listed(device(), fluid, {0.9, 1.1, 1.1});
        EXPECT_EQ(listed.search(), 0);
        expect_every_pair_once(listed, 1.1);
    }
}

TEST_P(PairLists, PruningKeepsEveryPairThatCameNear) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        Listed listed(device(), fluid, {0.9, 0.93, 1.1});
        listed.search();
        jiggle_and_prune(listed, (1.1 - 0.93) / 2);
        expect_every_pair_once(listed, 0.93);
    }
}

TEST_P(PairLists, PruningDropsDistantPairs) {
    Listed listed(device(), make_water(Box::rectangular(2.2, 2.2, 2.2)), {0.9, 0.93, 1.1});
    listed.search();
    int dropped = 0;
    for (const auto& [key, facts] : census(listed.domain, listed.list, 1.1))
        dropped += facts.times_listed == 0;
    EXPECT_GT(dropped, 5000);
}

TEST_P(PairLists, GrowsAfterAnOverflow) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        Listed listed(device(), fluid, {0.9, 1.1, 1.1}, {4, 2});
        EXPECT_EQ(listed.search(), 1);
        expect_every_pair_once(listed, 1.1);
    }
}

TEST_P(PairLists, TakesAtomsManyBoxesAway) {
    Fluid fluid = list_scenarios()[4].second;
    for (int atom = 0; atom < fluid.system.atom_count(); ++atom) {
        fluid.state.positions[atom] +=
            fluid.state.box.cartesian({atom % 5 - 2.0, atom % 3 - 1.0, atom % 7 * 100.0});
    }
    Listed listed(device(), fluid, {0.9, 1.0, 1.0});
    listed.search();
    expect_every_pair_once(listed, 1.0);
}

TEST_P(PairLists, OrderDependsOnPositionsAlone) {
    const Fluid fluid = list_scenarios()[4].second;
    Listed listed(device(), fluid, {0.9, 1.0, 1.0});
    listed.search();
    const std::vector<int> first = listed.domain.atoms.slot_of_atom.read();
    listed.search();
    EXPECT_EQ(listed.domain.atoms.slot_of_atom.read(), first);
}

TEST_P(PairLists, StopsWhenTheBoxIsTooSmall) {
    Listed listed(device(), make_water(Box::rectangular(1.7, 2.2, 2.2)), {0.9, 1.0, 1.0});
    listed.search();
    EXPECT_EQ(listed.domain.status.read_one().halt, HALT_BOX_TOO_SMALL);
}

}  // namespace
}  // namespace tessera::testing
