#include <random>

#include "domain/transfer.h"
#include "forces/pair_forces.h"
#include "model/corrections.h"
#include "reference/evaluation.h"
#include "reference/pairs.h"
#include "search/census.h"
#include "search/scenarios.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

using namespace search;

/// A fluid on a device, with all that a list needs.
struct Listed {
    Listed(gpu::Device& device, const Fluid& fluid, const ListSchedule& schedule,
           RowCapacity capacity, bool deterministic = false)
        : grid(make_cell_grid({}, fluid.state.box,
                              measure_conditions(fluid.system, fluid.settings, fluid.state).density,
                              fluid.system.atom_count())),
          domain(device, fluid.system, {slots_needed(grid, fluid.system.atom_count())},
                 deterministic),
          sort(domain, 0, domain.atoms.owned_slots, grid),
          topology(domain, fluid.system),
          list(domain, topology, sort, sort, schedule, capacity) {
        upload(domain, fluid.system, fluid.state);
    }

    /// Returns how often the list had to grow.
    int search() {
        for (int overflows = 0;; ++overflows) {
            gpu::Plan plan;
            sort.add_sort(plan);
            topology.add_after_sort(plan, domain);
            list.add_search(plan);
            list.add_prune(plan);
            domain.device.run(plan);
            const Status status = domain.status.read_one();
            if (status.halt != HALT_LIST_OVERFLOW) return overflows;
            list.grow(status);
            domain.status.write_one({});
        }
    }

    void prune() const {
        gpu::Plan plan;
        list.add_prune(plan);
        domain.device.run(plan);
    }

    /// Moves every atom by the same distance in a random direction.
    void jiggle(double distance) const {
        std::mt19937 random(3);
        std::normal_distribution<double> normal;
        std::vector<float4> positions = domain.atoms.positions.read();
        for (float4& position : positions) {
            const Vec3 way = {normal(random), normal(random), normal(random)};
            if (position.x != float{PADDING_POSITION})
                position = to_float4(to_vec3(position) + distance / length(way) * way, position.w);
        }
        domain.atoms.positions.write(positions);
    }

    void expect_every_pair_once(double radius) const {
        const auto pairs = census(domain, list, radius);
        int wrong_count = 0, wrong_exclusion = 0;
        for (const auto& [key, facts] : pairs) {
            wrong_count += facts.times_listed != 1;
            wrong_exclusion += facts.listed_as_excluded != (key[0] / 3 == key[1] / 3);
        }
        EXPECT_GT(pairs.size(), 1000u);
        EXPECT_EQ(wrong_count, 0);
        EXPECT_EQ(wrong_exclusion, 0);
    }

    CellGrid grid;
    domain::Domain domain;
    CellSort sort;
    PairTopology topology;
    PairList list;
};

constexpr RowCapacity roomy = {4096, 128};

class PairLists : public DeviceTest {};
ON_EVERY_DEVICE(PairLists);

TEST_P(PairLists, SearchFindsEveryPairOnce) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        Listed listed(device(), fluid, {0.9, 1.1, 1.1}, roomy);
        EXPECT_EQ(listed.search(), 0);
        listed.expect_every_pair_once(1.1);
    }
}

TEST_P(PairLists, PruningKeepsEveryPairThatCameNear) {
    for (const auto& [name, fluid] : list_scenarios()) {
        SCOPED_TRACE(name);
        Listed listed(device(), fluid, {0.9, 0.93, 1.1}, roomy);
        listed.search();
        listed.jiggle((1.1 - 0.93) / 2);
        listed.prune();
        listed.expect_every_pair_once(0.93);
    }
}

TEST_P(PairLists, PruningDropsDistantPairs) {
    Listed listed(device(), make_water(Box::rectangular(2.2, 2.2, 2.2)), {0.9, 0.93, 1.1}, roomy);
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
        listed.expect_every_pair_once(1.1);
    }
}

TEST_P(PairLists, TakesAtomsManyBoxesAway) {
    Fluid fluid = list_scenarios()[4].second;
    for (int atom = 0; atom < fluid.system.atom_count(); ++atom) {
        fluid.state.positions[atom] +=
            fluid.state.box.cartesian({atom % 5 - 2.0, atom % 3 - 1.0, atom % 7 * 100.0});
    }
    Listed listed(device(), fluid, {0.9, 1.0, 1.0}, roomy);
    listed.search();
    listed.expect_every_pair_once(1.0);
}

TEST_P(PairLists, OrderDependsOnPositionsAlone) {
    const Fluid fluid = list_scenarios()[4].second;
    Listed listed(device(), fluid, {0.9, 1.0, 1.0}, roomy);
    listed.search();
    const std::vector<int> first = listed.domain.atoms.slot_of_atom.read();
    listed.search();
    EXPECT_EQ(listed.domain.atoms.slot_of_atom.read(), first);
}

TEST_P(PairLists, StopsWhenTheBoxIsTooSmall) {
    Listed listed(device(), make_water(Box::rectangular(1.7, 2.2, 2.2)), {0.9, 1.0, 1.0}, roomy);
    listed.search();
    EXPECT_EQ(listed.domain.status.read_one().halt, HALT_BOX_TOO_SMALL);
}

}  // namespace
}  // namespace tessera::testing
