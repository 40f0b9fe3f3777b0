#include "gpu/convoy.h"

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <thread>

#include "gpu/convoy_member.h"
#include "gpu/selection.h"
#include "testing/devices.h"

namespace tessera::gpu {
namespace {

constexpr const char* convoy_source = R"(
KERNEL(32)
void add(GLOBAL float* RESTRICT values,  // a comment, and a line break
         const float term, int count) {
    if (global_id() < count) values[global_id()] += term;
}

KERNEL(32)
void negate(GLOBAL const float* RESTRICT from, GLOBAL float* RESTRICT to, int count) {
    if (global_id() < count) to[global_id()] = -from[global_id()];
}
)";

constexpr int members = 3, steps = 100;

/// A CPU has no need to share launches, but it can.
class InConvoy : public testing::DeviceTest {
protected:
    void SetUp() override {
        DeviceTest::SetUp();
        if (IsSkipped()) return;
        DeviceInfo info = device().info();
        info.capabilities.shares_launches = true;
        convoy.emplace(open_device(info, {}), members);
    }

    void side_by_side(const std::function<void(int, Device&)>& work) {
        for (int member = 0; member < members; ++member) convoy->attend(member, true);
        std::vector<std::jthread> threads;
        for (int member = 0; member < members; ++member) {
            threads.emplace_back([&, member] {
                work(member, *open_member(*convoy, member, 1024));
                convoy->attend(member, false);
            });
        }
    }

    std::optional<Convoy> convoy;
};
ON_EVERY_BACKEND(InConvoy);

TEST_P(InConvoy, MembersWithOtherPlansShareWhatTheyHaveInCommon) {
    side_by_side([](int member, Device& own) {
        const int count = 30 - member;
        const Buffer<float> values(own, std::vector<float>(count, 1)), spare(own, count);
        const std::shared_ptr<Program> program = own.compile_text("test", convoy_source, {});
        const float term = 0.5F + static_cast<float>(member);
        float expected = 1;
        Plan plan;
        for (int step = 1; step <= steps; ++step) {
            plan.launch(Phase::update, program->kernel("add"), count,
                        {{"values", values}, {"term", term}, {"count", count}});
            expected += term;
            if (step % (20 + 10 * member) != 0) continue;
            plan.launch(Phase::sort, program->kernel("negate"), count,
                        {{"from", values}, {"to", spare}, {"count", count}});
            plan.copy(Phase::sort, spare.all(), values.all());
            expected = -expected;
        }
        plan.clear(Phase::output, values.range(1, 2));
        own.prepare(plan)->run();

        std::vector<float> all(count, expected);
        all[1] = all[2] = 0;
        EXPECT_EQ(values.read(), all) << member;
    });
    constexpr int detours = 2 * (5 + 3 + 2);
    constexpr int others = 3;  // a write, a clear and a read
    EXPECT_EQ(convoy->launches_served(), members * (steps + others) + detours);
    EXPECT_LE(convoy->launches_made(), steps + members * others + detours);
}

TEST_P(InConvoy, MembersKeepTheirOrderThroughErrandsAndLargeTransfers) {
    side_by_side([](int member, Device& own) {
        const int count = member == 0 ? 100'000 : 20;  // the first fits no block and no staging
        const Buffer<float> values(own, count);
        Plan plan;
        for (int step = 0; step < steps; ++step) {
            plan.launch(Phase::update, own.compile_text("test", convoy_source, {})->kernel("add"),
                        count, {{"values", values}, {"term", 1.0F}, {"count", count}});
        }
        const std::unique_ptr<Executable> executable = own.prepare(plan);
        PhaseSeconds seconds{};
        for (int round = 0; round <= member; ++round) {
            executable->run();
            values.write(std::vector<float>(count, 7));
            executable->run_timed(seconds);
            executable->run();
            EXPECT_EQ(values.read(), std::vector<float>(count, 7 + 2 * steps)) << member;
        }
        EXPECT_GT(seconds[static_cast<int>(Phase::update)], 0);
        EXPECT_EQ(seconds[static_cast<int>(Phase::sort)], 0);
    });
}

}  // namespace
}  // namespace tessera::gpu
