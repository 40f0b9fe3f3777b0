#include <malloc.h>

#include <numeric>

#include "gpu/backend.h"
#include "testing/devices.h"
#include "testing/messages.h"

namespace tessera::gpu {
namespace {

using testing::fails_with;

constexpr const char* execution_source = R"(
// KERNEL(1) void commented_out(int n) {}
KERNEL(2 * HALF_GROUP)
void scale_and_add(GLOBAL int* RESTRICT values,  // a comment, with (signs)
                   /* another */ float factor, int addend, int count) {
    if (global_id() < count) values[global_id()] = values[global_id()] * (int)factor + addend;
}

// Slow enough that work which did not wait for it would overtake it.
KERNEL(1)
void slowly_copy(GLOBAL const int* RESTRICT from, GLOBAL int* RESTRICT to, int rounds) {
    const int value = from[0];
    for (int round = 0; round < rounds; ++round) atomic_or_int(to + 1, 1);
    to[0] = value;
}

#if HALF_GROUP == 0
KERNEL(1)
void left_out(int n) {}
#endif
)";

class Execution : public testing::DeviceTest {
protected:
    static std::shared_ptr<const Kernel> kernel(std::string_view name) {
        return device()
            .compile_text("plans.cl", execution_source, Constants().set("HALF_GROUP", 32))
            ->kernel(name);
    }

    static void add_scaling(Plan& plan, const Buffer<int>& values, float factor, int addend) {
        const auto count = static_cast<int>(values.size());
        plan.launch(Phase::update, kernel("scale_and_add"), count,
                    {{"count", count}, {"addend", addend}, {"factor", factor}, {"values", values}});
    }

    static void add_slow_copy(Plan& plan, const Buffer<int>& from, const Buffer<int>& to) {
        plan.launch(Phase::pairs, kernel("slowly_copy"), 1,
                    {{"from", from}, {"to", to}, {"rounds", 20000}});
    }

    /// Calls `check` after each way of running the plan.
    static void run_every_way(const Plan& plan, const std::function<void()>& check) {
        device().run(plan);
        check();
        const auto executable = device().prepare(plan);
        for (int replay = 0; replay < 2; ++replay) {
            executable->run();
            check();
        }
        PhaseSeconds seconds{};
        executable->run_timed(seconds);
        check();
    }
};
ON_EVERY_BACKEND(Execution);

TEST_P(Execution, MemoryStartsZeroedAndChecksItsBounds) {
    { const Buffer<char> used_before(device(), std::vector<char>(1001, 7)); }
    const Buffer<char> bytes(device(), 1001);
    EXPECT_EQ(bytes.read(), std::vector<char>(1001, 0));
    bytes.write_one(5, 1000);
    EXPECT_EQ(bytes.read(999, 2), (std::vector<char>{0, 5}));
    EXPECT_THROW(bytes.read(1000, 2), std::out_of_range);
    EXPECT_THROW(bytes.write_one(0, 1001), std::out_of_range);
    EXPECT_THROW(Plan().clear(Phase::sort, bytes.range(1, 1001)), std::out_of_range);
    EXPECT_GE(device().peak_bytes(), 1001U);
}

TEST_P(Execution, EmptyBuffersAndPlansWork) {
    const Buffer<int> empty(device(), std::vector<int>{});
    const PinnedBuffer<int> pinned(device(), 0);
    Plan plan;
    add_scaling(plan, empty, 1, 1);
    plan.alongside([&] { plan.clear(Phase::sort, empty.all()); });
    plan.download(Phase::output, empty.all(), pinned.from());
    plan.join();
    EXPECT_TRUE(plan.nodes().empty());
    run_every_way(plan, [&] { EXPECT_TRUE(empty.read().empty()); });
    plan.launch(Phase::update, kernel("scale_and_add"), 1,
                {{"count", 0}, {"addend", 1}, {"factor", 1.0F}, {"values", empty}});
    run_every_way(plan, [&] { EXPECT_TRUE(empty.read().empty()); });
}

TEST_P(Execution, AFullDeviceSaysHowMuchWasNeeded) {
    EXPECT_TRUE(fails_with([] { device().allocate(std::size_t{1} << 42); }, "4194304.0 MiB more"));
    EXPECT_EQ(Buffer<int>(device(), 1).read_one(), 0);
}

TEST_P(Execution, CopiesClearsAndLaunchesRunInOrder) {
    const PinnedBuffer<int> in(device(), 101), out(device(), 101);
    std::iota(in.values().begin(), in.values().end(), 0);
    const Buffer<int> first(device(), 100), second(device(), 100);
    Plan plan;
    plan.upload(Phase::halos, in.from(1), first.all());
    add_scaling(plan, first, 2, 1);
    add_scaling(plan, first, 2, 1);
    add_scaling(plan, first, 3, 0);
    plan.copy(Phase::sort, first.range(10, 90), second.range(5, 90));
    plan.clear(Phase::sort, second.range(7, 3));
    plan.download(Phase::output, second.range(5, 7), out.from(2));
    run_every_way(plan, [&] {
        device().finish();
        EXPECT_EQ(std::vector<int>(&out.values()[1], &out.values()[10]),
                  (std::vector{0, 141, 153, 0, 0, 0, 201, 213, 0}));
        std::ranges::fill(out.values(), 0);
    });
}

TEST_P(Execution, LanesWaitAtForksJoinsAndTheEnd) {
    const Buffer<int> count(device(), 2), a(device(), 2), b(device(), 2), c(device(), 2),
        d(device(), 2);
    Plan stage;
    stage.alongside([&] { add_slow_copy(stage, a, b); });
    Plan plan;
    add_scaling(plan, count, 1, 1);
    add_slow_copy(plan, count, a);
    plan.append(stage);
    add_slow_copy(plan, b, c);
    stage = {};
    stage.alongside([&] { add_slow_copy(stage, c, d); });
    plan.alongside([&] { plan.append(stage); });
    int runs = 0;
    run_every_way(plan, [&] { EXPECT_EQ(d.read_one(), ++runs); });
}

TEST_P(Execution, AnErrandFollowsEachOfItsForksAndIsJoined) {
    const Buffer<int> count(device(), 2), aside(device(), 2), early(device(), 2), late(device(), 2),
        relay(device(), 2), joined(device(), 2);
    Plan plan;
    add_scaling(plan, count, 1, 1);
    plan.alongside([&] { add_slow_copy(plan, count, early); }, Lane::errand);
    plan.alongside([&] { add_slow_copy(plan, count, aside); });
    add_slow_copy(plan, count, relay);
    plan.alongside([&] { add_slow_copy(plan, relay, late); }, Lane::errand);
    plan.join();
    plan.copy(Phase::sort, late.all(), joined.all());
    int runs = 0;
    run_every_way(plan, [&] {
        ++runs;
        for (const Buffer<int>* result : {&aside, &early, &joined})
            EXPECT_EQ(result->read_one(), runs);
    });
}

TEST_P(Execution, HostActionsSeeTheirLaneAndFeedIt) {
    const Buffer<int> value(device(), 2), copy(device(), 2);
    const PinnedBuffer<int> staged(device(), 1);
    Plan plan;
    const auto add_round_trip = [&] {
        add_slow_copy(plan, value, copy);
        plan.download(Phase::halos, copy.range(0, 1), staged.from());
        plan.on_host(Phase::halos, [&] { ++staged.values()[0]; });
        plan.upload(Phase::halos, staged.from(), value.range(0, 1));
    };
    add_round_trip();
    plan.alongside(add_round_trip);
    int runs = 0;
    run_every_way(plan, [&] { EXPECT_EQ(value.read_one(), 2 * ++runs); });
}

TEST_P(Execution, LateCopiesAndTheProloguesAreAskedForInEveryRun) {
    const Buffer<int> from(device(), std::vector{5, 6, 7}), to(device(), 3);
    std::size_t runs = 0;
    Plan plan;
    plan.set_prologue([&] { ++runs; });
    plan.copy_late(Phase::halos, Plan::LateCopies::Way::out,
                   [&](Plan& copies) { copies.copy(Phase::halos, from.range(0, runs), to.all()); });
    const auto executable = device().prepare(plan);
    executable->run();
    EXPECT_EQ(to.read(), (std::vector{5, 0, 0}));
    PhaseSeconds seconds{};
    executable->run_timed(seconds);
    EXPECT_EQ(to.read(), (std::vector{5, 6, 0}));
}

TEST_P(Execution, SideWorkThatSpansAHostActionIsJoined) {
    const Buffer<int> count(device(), 2), aside(device(), 2), joined(device(), 2);
    const PinnedBuffer<int> seen(device(), 1);
    int runs = 0;
    Plan plan;
    add_scaling(plan, count, 1, 1);
    plan.alongside([&] { add_slow_copy(plan, count, aside); });
    plan.download(Phase::halos, count.range(0, 1), seen.from());
    plan.on_host(Phase::halos, [&] { EXPECT_EQ(seen.values()[0], ++runs); });
    plan.join();
    plan.copy(Phase::sort, aside.all(), joined.all());
    run_every_way(plan, [&] { EXPECT_EQ(joined.read_one(), runs); });
    EXPECT_GT(runs, 0);
}

TEST_P(Execution, HostActionsMayUseTheDeviceAndMayFail) {
    const Buffer<int> value(device(), 1);
    Plan plan;
    plan.on_host(Phase::halos,
                 [&] { value.write_one(Buffer<int>(device(), std::vector{20}).read_one()); });
    add_scaling(plan, value, 2, 1);
    run_every_way(plan, [&] { EXPECT_EQ(value.read_one(), 41); });

    plan.on_host(Phase::halos, [] { throw std::domain_error("planted"); });
    add_scaling(plan, value, 0, 0);
    EXPECT_THROW(device().run(plan), std::domain_error);
    EXPECT_EQ(value.read_one(), 41);
}

TEST_P(Execution, CopiesReachEveryMappingOfSharedMemory) {
    std::vector<int> values(1'000'000);
    std::iota(values.begin(), values.end(), 0);
    const Buffer<int> from(device(), values), to(device(), values.size());
    const auto made = std::make_shared<SharedMemory>(values.size() * sizeof(int));
    const auto opened = std::make_shared<SharedMemory>(made->name());
    Plan plan;
    plan.download(Phase::halos, from.all(), {device().pin(made)});
    plan.on_host(Phase::halos, [] {});
    plan.upload(Phase::halos, {device().pin(opened)}, to.all());
    device().run(plan);
    EXPECT_EQ(to.read(), values);
}

TEST_P(Execution, TimesGoToTheirPhases) {
    const Buffer<int> from(device(), 2), to(device(), 2);
    Plan plan;
    plan.alongside([&] { add_slow_copy(plan, from, to); });
    PhaseSeconds seconds{};
    device().prepare(plan)->run_timed(seconds);
    const double pairs = seconds[static_cast<int>(Phase::pairs)];
    EXPECT_GT(pairs, 0);
    EXPECT_EQ(std::accumulate(seconds.begin(), seconds.end(), 0.0), pairs);
}

TEST_P(Execution, ReplaysLeakNothing) {
    const Buffer<int> a(device(), 1), b(device(), 1);
    Plan plan;
    plan.alongside([&] { add_scaling(plan, a, 1, 1); });
    add_scaling(plan, b, 1, 1);
    const auto executable = device().prepare(plan);
    const auto heap_after_replays = [&] {
        PhaseSeconds seconds{};
        for (int replay = 0; replay < 500; ++replay) {
            executable->run();
            executable->run_timed(seconds);
        }
        return mallinfo2().uordblks;
    };
    const std::size_t warm = heap_after_replays();
    EXPECT_LT(heap_after_replays(), warm + 50'000);  // an event takes more than 100 bytes
    EXPECT_EQ(a.read_one(), 2000);
}

TEST_P(Execution, ArgumentsAreCheckedByName) {
    const auto copy = kernel("slowly_copy");
    const Buffer<int> a(device(), 2);
    const auto rejects = [&](const std::vector<Argument>& arguments, const char* message) {
        return fails_with([&] { Plan().launch(Phase::pairs, copy, 0, arguments); }, message);
    };
    EXPECT_TRUE(rejects({{"from", a}, {"to", a}}, "slowly_copy: argument 'rounds' is missing"));
    EXPECT_TRUE(rejects({{"from", a}, {"to", a}, {"round", 1}}, "'round' is unknown"));
    EXPECT_TRUE(rejects({{"from", a}, {"to", a}, {"to", a}}, "'to' is repeated"));
    EXPECT_TRUE(rejects({{"from", a}, {"to", a}, {"rounds", 1.0F}}, "'rounds' must be an int"));
    EXPECT_TRUE(rejects({{"from", 1}, {"to", a}, {"rounds", 1}}, "'from' must be a buffer"));
    EXPECT_TRUE(rejects({{"from", Buffer<int>()}, {"to", a}, {"rounds", 1}}, "never allocated"));
    EXPECT_EQ(kernel("scale_and_add")->group_size, 64);
    EXPECT_TRUE(fails_with([] { kernel("commented_out"); }, "has no kernel commented_out"));
    EXPECT_TRUE(fails_with([] { kernel("left_out"); }, "has no kernel left_out"));
}

TEST_P(Execution, BuildLogsNameFileAndLine) {
    const char* broken =
        "#include \"kernels/dialect/teams.h\"\n"
        "KERNEL(1)\n"
        "void broken(int n) { n = misspelt; }\n";
    try {
        device().compile_text("broken.cl", broken, {})->kernel("broken");
        FAIL() << "it compiled";
    } catch (const CompileError& error) {
        const std::string log = error.what();
        EXPECT_NE(log.find("misspelt"), log.npos) << log;
        EXPECT_NE(std::min(log.find("broken.cl:3"), log.find("broken.cl(3)")), log.npos) << log;
    }
    EXPECT_TRUE(
        fails_with([] { device().compile_text("a.cl", "\n#include \"b.h\"", {}); }, "a.cl:2"));
}

TEST_P(Execution, GroupsUpToTheDeviceLimitRunAndLargerOnesAreRefused) {
    const int limit = device().capabilities().max_group_size;
    const auto with_group = [](int size) {
        const char* text = "KERNEL(SIZE) void fill(GLOBAL int* out) { out[local_id()] = 1; }";
        return device()
            .compile_text("fill.cl", text, Constants().set("SIZE", size))
            ->kernel("fill");
    };
    const Buffer<int> out(device(), limit);
    Plan plan;
    plan.launch(Phase::sort, with_group(limit), 1, {{"out", out}});
    device().run(plan);
    EXPECT_EQ(out.read(), std::vector<int>(limit, 1));
    EXPECT_TRUE(fails_with([&] { with_group(2 * limit); }, "needs groups of"));
}

}  // namespace
}  // namespace tessera::gpu
