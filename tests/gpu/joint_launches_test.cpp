#include "gpu/joint_launches.h"

#include <gmock/gmock.h>

#include "testing/devices.h"

namespace tessera::gpu {
namespace {

using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr int group = 32;

constexpr const char* counting_source = R"(
#include "kernels/status.h"

INLINE int place(void) { return 1000 * group_id() + global_id(); }

KERNEL(GROUP)
void unrelated(GLOBAL int* values) { values[0] = -1; }

JOINABLE
KERNEL(GROUP)
void count(GLOBAL int* RESTRICT values,  // a comment
           int offset) {
    values[global_id()] = offset + place() + 10000 * group_count();
}
)";

constexpr const char* mirroring_source = R"(
#include "kernels/status.h"

JOINABLE
KERNEL(GROUP)
void mirror(GLOBAL int* RESTRICT values, float factor) {
    SHARED int row[GROUP];
    row[local_id()] = (int)(factor * global_id());
    group_barrier();
    values[global_id()] = row[GROUP - 1 - local_id()] + global_size();
}
)";

constexpr const char* filling_source = R"(
#define VALUE 7
JOINABLE
KERNEL(FILLING_GROUP)
void fill(GLOBAL int* RESTRICT values) { values[global_id()] = VALUE + team_id() * TEAM_SIZE + team_lane(); }
)";

class Joints : public testing::DeviceTest {
protected:
    std::shared_ptr<const Kernel> kernel(const std::string& name, const std::string& source,
                                         const Constants& constants = Constants().set("GROUP",
                                                                                      group)) {
        return device().compile_text(name, source, constants)->kernel(name);
    }
    std::shared_ptr<const Kernel> filling(int size) {
        return kernel("fill", filling_source, Constants().set("FILLING_GROUP", size));
    }
    std::size_t nodes_once_joined(Plan plan) {
        JointLaunches(device()).join(plan);
        return plan.nodes().size();
    }
};
ON_EVERY_BACKEND(Joints);

TEST_P(Joints, EachPartRunsAsIfAlone) {
    const auto results = [&](bool joins) {
        const Buffer<int> counted(device(), 3 * group), mirrored(device(), 2 * group),
            filled(device(), group), copied(device(), group);
        Plan plan;
        plan.launch(Phase::spread, kernel("count", counting_source), counted.size(),
                    {{"values", counted}, {"offset", 5}});
        plan.launch(Phase::bonded, kernel("mirror", mirroring_source), mirrored.size(),
                    {{"values", mirrored}, {"factor", 2.0F}});
        plan.launch(Phase::pairs, filling(group), filled.size(), {{"values", filled}});
        plan.copy(Phase::update, filled.all(), copied.all());
        if (joins) JointLaunches(device()).join(plan);
        EXPECT_EQ(plan.nodes().size(), joins ? 2U : 4U);
        device().run(plan);
        return std::vector{counted.read(), mirrored.read(), copied.read()};
    };
    const std::vector<std::vector<int>> apart = results(false);
    EXPECT_EQ(apart[0].back(), 5 + 2095 + 30000);
    EXPECT_THAT(results(true), ElementsAreArray(apart));
}

TEST_P(Joints, LaunchesThatDoNotSuitStayApart) {
    const Buffer<int> values(device(), 2 * group);
    const auto count_then = [&](const std::function<void(Plan&)>& add_second) {
        Plan plan;
        plan.launch(Phase::spread, kernel("count", counting_source), group,
                    {{"values", values}, {"offset", 0}});
        add_second(plan);
        return nodes_once_joined(plan);
    };
    const auto launching = [&](const std::shared_ptr<const Kernel>& second) {
        return [&, second](Plan& plan) {
            plan.launch(Phase::pairs, second, 1, {{"values", values}});
        };
    };
    EXPECT_EQ(count_then(launching(filling(group))), 1U);
    EXPECT_EQ(count_then(launching(filling(2 * group))), 2U);
    EXPECT_EQ(count_then(launching(kernel("unrelated", counting_source))), 2U);
    const Constants other = Constants().set("FILLING_GROUP", group).set("GROUP", 1);
    EXPECT_EQ(count_then(launching(kernel("fill", filling_source, other))), 2U);
    EXPECT_EQ(count_then([&](Plan& plan) { plan.append(plan); }), 2U);
    EXPECT_EQ(
        count_then([&](Plan& plan) { plan.alongside([&] { launching(filling(group))(plan); }); }),
        3U);
}

TEST_P(Joints, AMacroOfTwoProgramsIsRefused) {
    const Buffer<int> values(device(), group);
    Plan plan;
    plan.launch(Phase::spread, kernel("count", std::string("#define VALUE 8\n") + counting_source),
                group, {{"values", values}, {"offset", 0}});
    plan.launch(Phase::pairs, filling(group), group, {{"values", values}});
    EXPECT_THAT([&] { nodes_once_joined(plan); },
                ThrowsMessage<std::logic_error>(HasSubstr("VALUE")));
}

}  // namespace
}  // namespace tessera::gpu
