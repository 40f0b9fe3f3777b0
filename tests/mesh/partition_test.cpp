#include "mesh/partition.h"

#include <gtest/gtest.h>

#include <random>

namespace tessera::mesh {
namespace {

TEST(MeshPartition, SharesCoverTheLengthOnce) {
    for (int ranks = 1; ranks <= 40; ++ranks) {
        for (const int takers : {1, ranks}) {
            int next = 0;
            for (const Range share : share_out(56, 4, ranks, takers)) {
                EXPECT_EQ(share.first, next);
                EXPECT_EQ(share.count % 4, 0);
                EXPECT_LE(share.count, 56 / takers + 4);
                next = share.end();
            }
            EXPECT_EQ(next, 56);
        }
    }
    EXPECT_EQ(share_out(56, 1, 3, 1), (std::vector<Range>{{0, 0}, {0, 0}, {0, 56}}));
}

TEST(MeshPartition, APatchWrapsRoundTheGrid) {
    std::vector<int> marks(30);
    EXPECT_EQ(covering_range(marks, 4, 2), Range{});
    marks[28] = marks[1] = 1;
    EXPECT_EQ(covering_range(marks, 4, 2), (Range{26, 11}));
    marks[8] = marks[15] = marks[22] = 1;
    EXPECT_EQ(covering_range(marks, 4, 2), (Range{0, 30}));
}

TEST(MeshPartition, EveryPlaneOfAPatchGoesToItsSlab) {
    constexpr int period = 23;
    std::mt19937 random(1);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    for (int trial = 0; trial < 500; ++trial) {
        const Range patch = {below(period), below(period + 1)};
        const int ranks = 1 + below(30);
        std::vector<int> sent(patch.count);
        for (const Range slab : share_out(period, 1, ranks, ranks)) {
            for (const Overlap& part : overlaps_of(patch, slab, period)) {
                ASSERT_EQ((patch.first + part.in_patch) % period, slab.first + part.in_slab);
                ASSERT_LE(part.in_slab + part.planes, slab.count);
                for (int plane = 0; plane < part.planes; ++plane) ++sent.at(part.in_patch + plane);
            }
        }
        ASSERT_EQ(sent, std::vector<int>(patch.count, 1));
    }
}

TEST(MeshPartition, ARankOfItsOwnMustPayForItself) {
    EXPECT_EQ(choose_dedicated_ranks(94144, {112, 112, 56}, 1, true).dedicated_ranks, 0);
    EXPECT_EQ(choose_dedicated_ranks(94144, {112, 112, 56}, 8, false).dedicated_ranks, 0);
    EXPECT_EQ(choose_dedicated_ranks(1129728, {224, 224, 168}, 64, true).dedicated_ranks, 0);
    EXPECT_EQ(choose_dedicated_ranks(23536, {56, 56, 56}, 4, true).dedicated_ranks, 1);
}

}  // namespace
}  // namespace tessera::mesh
