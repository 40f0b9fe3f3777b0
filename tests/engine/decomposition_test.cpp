#include <gtest/gtest.h>

#include "domain/decomposition.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

using domain::RankGrid;

TEST(RankGrids, SuitTheBoxAndTheCount) {
    const Box cube = Box::rectangular(20, 20, 20);
    EXPECT_EQ(domain::choose_rank_grid(cube, 1, 1), (RankGrid{1, 1, 1}));
    EXPECT_EQ(domain::choose_rank_grid(cube, 1, 7), (RankGrid{1, 1, 7}));
    EXPECT_EQ(domain::choose_rank_grid(cube, 1, 64), (RankGrid{4, 4, 4}));
    EXPECT_EQ(domain::choose_rank_grid(Box::rectangular(40, 40, 5), 1, 16)[2], 1);
}

TEST(RankGrids, RefusalNamesCountsThatFit) {
    for (const auto& [set_aside, counts] :
         {std::pair{0, "fit: 6, 7, 8, 9, 10, 12"}, {1, "fit: 7, 8, 9, 10, 11, 13"}}) {
        try {
            domain::choose_rank_grid(Box::rectangular(3, 3, 3), 1, 11 + set_aside, set_aside);
            FAIL() << "a grid was found";
        } catch (const InputError& error) {
            EXPECT_NE(std::string(error.what()).find(counts), std::string::npos) << error.what();
        }
    }
}

TEST(Balance, EvensOutAHalfEmptyBoxOnUnequalDevices) {
    domain::Decomposition decomposition({1, 2, 3});
    std::vector<double> loads(6);
    for (int round = 0; round < 25; ++round) {
        for (int rank = 0; rank < 6; ++rank) {
            const domain::Region& region = decomposition.region_of(rank);
            const double filled = std::max(0.0, std::min(region.upper.z, 0.5) - region.lower.z);
            loads[rank] = filled * (region.upper.y - region.lower.y) * (rank == 2 ? 3 : 1);
        }
        decomposition.balance(loads);
    }
    EXPECT_LT(*std::ranges::max_element(loads), 1.03 * *std::ranges::min_element(loads));
}

TEST(Balance, DoesNotAmplifyNoiseBesideADomainThatIsMostlyEmpty) {
    constexpr double filled = 0.3, noise = 1.05;
    domain::Decomposition decomposition({1, 1, 4});
    std::vector<double> loads(4);
    for (int round = 0; round < 60; ++round) {
        for (int rank = 0; rank < 4; ++rank) {
            const domain::Region& region = decomposition.region_of(rank);
            loads[rank] = std::max(0.0, std::min(region.upper.z, filled) - region.lower.z);
        }
        EXPECT_TRUE(round < 30 || std::ranges::max(loads) < noise * filled / 4) << round;
        if (round % 10 == 0) loads[3] *= noise;
        decomposition.balance(loads);
    }
}

TEST(Balance, StartsEvenAroundLayersAnywhereInTheBox) {
    const Box box = Box::rectangular(1, 1, 1);
    for (const std::vector<double>& layers : {std::vector{0.0}, {0.4}, {0.75}, {0.05, 0.7}}) {
        std::vector<Vec3> positions;
        for (const double start : layers) {
            for (int atom = 0; atom < 1000; ++atom)
                positions.push_back({0, 0, start + 2e-4 * atom});
        }
        domain::Decomposition decomposition({1, 1, 5});
        decomposition.fit_to(box, positions);
        std::vector<int> counts(5);
        for (const Vec3& position : positions) ++counts[decomposition.owner_of(box, position)];
        EXPECT_LT(std::ranges::max(counts), 1.05 * size_of(positions) / 5) << layers[0];
    }
}

TEST(Balance, IsBetweenCardsAndNotBetweenTheRanksOfOne) {
    const std::vector<double> loads = {1, 3, 4, 8, 5, 9};
    const std::vector<std::size_t> cards = {7, 7, 2, 2, 0, 0};
    EXPECT_EQ(domain::pooled_by_card(loads, cards), (std::vector<double>{2, 2, 6, 6, 5, 9}));
    EXPECT_DOUBLE_EQ(domain::imbalance_of(loads), 0.8);
}

/// Runs some of on_ranks/decomposed_test.cpp.
class OnRanks : public DeviceTest {
protected:
    static std::string program(const std::string& tests) {
        return format("{} {} --gtest_brief=1 --gtest_filter='{}'", test_program("engine_on_ranks"),
                      device().info().backend, tests);
    }

    static void expect_to_pass(int ranks, const std::string& tests) {
        expect_success(mpirun(ranks) + program(tests));
    }

    static void expect_success(const std::string& command) {
        const Outcome outcome = run_command(command);
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        EXPECT_EQ(outcome.count("[  PASSED  ] 0 tests"), 0) << outcome.output;
    }
};
ON_EVERY_BACKEND(OnRanks);

TEST_P(OnRanks, ThreeFollowOne) {
    expect_to_pass(3, "Decomposed.*:Droplet.Outruns*");
}

// The last is as if on another node, so that MPI carries some bytes and shared memory the rest.
TEST_P(OnRanks, ThreeFollowOneWithoutAllSharingMemory) {
    const std::string tests = program("Decomposed.*");
    expect_success(mpirun(2) + tests + " : -np 1 -x TESSERA_NO_SHARED_MEMORY=1 " + tests);
}

class OnRanksWithMailboxes : public OnRanks {};
ON_DEVICES(OnRanksWithMailboxes, Target::cpu, Target::cuda);

TEST_P(OnRanksWithMailboxes, TwoFollowOne) {
    if (!device().capabilities().has_mailboxes) GTEST_SKIP() << "needs a device with mailboxes";
    const std::string launch = mpirun(2) + program("Decomposed.*:Droplet.Outruns*");
    expect_success("TESSERA_PATIENCE=100 TESSERA_TRANSPORT=host-mailboxes " + launch);
    if (device().capabilities().is_gpu)
        expect_success("TESSERA_TRANSPORT=device-mailboxes " + launch);
}

TEST_P(OnRanks, AReplayedRankComputesTheRecordedForces) {
    const Outcome outcome =
        run_command(format("{}'{}' replay '{}' --backend {} --lifetimes 1 --json --set "
                           "verlet-buffer-tolerance=-1 --set rlist=1.05 --set nstlist=10",
                           mpirun(3), tessera_program(),
                           (source_folder() / "inputs/peptide").string(), device().info().backend));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_GE(outcome.count(R"("correct": true)"), device().capabilities().has_mailboxes ? 2 : 1);
}

TEST_P(OnRanks, ForcesAndFrontEndsPlugIn) {
    expect_success(program("Extension.*"));
    expect_to_pass(2, "Extension.*");
}

TEST_P(OnRanks, ListsFollowTheSystemOnOne) {
    expect_success(program("ListGuard.*:Obstacles.*"));
}

TEST_P(OnRanks, ListsFollowTheSystemOnFour) {
    expect_to_pass(4, "ListGuard.*:Obstacles.*");
}

TEST_P(OnRanks, ADropletCrossesEightDomains) {
    expect_to_pass(8, "Droplet.Crosses*");
}

TEST_P(OnRanks, SharedDecksFollowOneRank) {
    SKIP_WITHOUT_SHARED_FOLDER();
    expect_to_pass(2, "SharedDecks.Constraints*");
    expect_to_pass(4, "SharedDecks.*");
}

TEST_P(OnRanks, DhfrHasTheRightForces) {
    SKIP_WITHOUT_SHARED_FOLDER();
    for (const int ranks : {1, 2, 3, 4, 5, 8}) {
        const Outcome outcome = run_command(
            format("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 '{0}/decks/check' "
                   "{1} '{0}/bench/dhfr' --backend {2} --ranks {3}",
                   shared_folder().string(), tessera_program(), device().info().backend, ranks));
        EXPECT_EQ(outcome.count("1 passed, 0 failed"), 1) << ranks << " ranks: " << outcome.output;
    }
}

class RanksOnOneGpu : public DeviceTest {};
ON_DEVICES(RanksOnOneGpu, Target::opencl_gpu, Target::cuda);

TEST_P(RanksOnOneGpu, ThoseWithoutAGpuOfTheirOwnSleep) {
    const ScratchFolder folder;
    const auto log_with = [&](const std::string& devices) {
        const std::string prefix = (folder.path() / devices).string();
        const Outcome outcome = run_command(
            format("{}'{}' run '{}' -o '{}' --steps 20 --backend {} --device {} && cat '{}.log'",
                   mpirun(3), tessera_program(), (source_folder() / "inputs/water").string(),
                   prefix, device().info().backend, devices, prefix));
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return outcome;
    };
    const Outcome alone = log_with(format("{}", device().info().id));
    EXPECT_GT(alone.count("1 of the 3 ranks works"), 0) << alone.output;
    EXPECT_EQ(alone.count("Halo transport"), 0);
    const Outcome shared = log_with(format("{0},{0}", device().info().id));
    EXPECT_GT(shared.count("rank 2 on"), 0) << shared.output;
}

}  // namespace
}  // namespace tessera::testing
