#include <bit>
#include <cmath>
#include <numeric>

#include "gpu/selection.h"
#include "gpu/vector_types.h"
#include "testing/amd_compiler.h"
#include "testing/devices.h"

namespace tessera::gpu {
namespace {

constexpr const char* team_source = R"(
KERNEL_RESIDENT(TEAM_GROUP(128), 6)
void exchange(GLOBAL const int* RESTRICT values, GLOBAL int* RESTRICT results, int teams) {
    DECLARE_TEAM(team);
    SHARED int tile[TEAM_GROUP(128)];
    if (team_id() >= teams) return;
    const int n = values[global_id()];
    GLOBAL int* out = results + 9 * global_id();
    out[0] = team_shuffle_int(team, n, (team_lane() + 3) % TEAM_SIZE);
    out[1] = (int)team_shuffle(team, (float)n, TEAM_SIZE - 1);
    out[2] = (int)team_shuffle_xor(team, (float)n, TEAM_SIZE / 2);
    const TeamMask votes = team_ballot(team, (n & 4) != 0);
    out[3] = count_votes(votes);
    out[4] = count_votes_before(votes);
    out[5] = (int)team_sum(team, (float)n);
    out[6] = team_prefix_int(team, n);
    tile[local_id()] = n;
    team_barrier();
    out[7] = tile[(team_in_group() + 1) * TEAM_SIZE - 1 - team_lane()];

    // Teams make different numbers of calls, and their members diverge between them.
    int total = 0;
    for (int round = 0; round <= team_id() % 3; ++round) {
        if (n % 2 == 0) total += values[round];
        total += team_sum_int(team, n);
    }
    out[8] = total;
})";

std::vector<int> expected_exchange(const std::vector<int>& values, int item, int width) {
    const int lane = item % width;
    const auto team = values.begin() + (item - lane);
    const auto votes = [](int n) { return (n & 4) != 0; };
    const int sum = std::accumulate(team, team + width, 0);
    const int rounds = item / width % 3 + 1;
    const int own = values[item] % 2 == 0 ? std::accumulate(&values[0], &values[rounds], 0) : 0;
    return {team[(lane + 3) % width],
            team[width - 1],
            team[lane ^ (width / 2)],
            static_cast<int>(std::count_if(team, team + width, votes)),
            static_cast<int>(std::count_if(team, team + lane, votes)),
            sum,
            std::accumulate(team, team + lane, 0),
            team[width - 1 - lane],
            rounds * sum + own};
}

void check_teams(Device& device) {
    constexpr int teams = 21;
    const int width = device.capabilities().team_size;
    std::vector<int> values(static_cast<std::size_t>(teams) * width);
    for (int item = 0; item < teams * width; ++item) values[item] = item * 7919 % 1009;
    const Buffer<int> results(device, 9 * values.size());
    Plan plan;
    plan.launch(Phase::pairs, device.compile_text("teams.cl", team_source, {})->kernel("exchange"),
                values.size(),
                {{"teams", teams}, {"values", Buffer<int>(device, values)}, {"results", results}});
    device.run(plan);
    const std::vector<int> all = results.read();
    for (int item = 0; item < teams * width; ++item) {
        const auto first = all.begin() + 9L * item;
        ASSERT_EQ(std::vector<int>(first, first + 9), expected_exchange(values, item, width))
            << "work-item " << item << " in teams of " << width;
    }
}

constexpr const char* atomics_source = R"(
KERNEL(64)
void add(GLOBAL int* RESTRICT integers, GLOBAL float4* RESTRICT floats, GLOBAL long* RESTRICT longs) {
    SHARED int in_group[1];
    const int n = global_id();
    if (local_id() == 0) in_group[0] = 0;
    group_barrier();
    local_atomic_add_int(in_group, 2);
    group_barrier();
    if (local_id() == 0) atomic_add_int(integers, in_group[0]);
    atomic_min_int(integers + 1, -n);
    atomic_max_int(integers + 2, n);
    atomic_or_int(integers + 3, 1 << (n % 5));
    if (atomic_cas_int(integers + 4, 0, n + 1) == 0) atomic_add_int(integers + 5, 1);
    atomic_add_float((GLOBAL float*)floats, 0.5f);
    atomic_add_float3(floats + 1, make_float3(1, 2, 3));
    atomic_add_float4(floats + 2, make_float4(1, 2, 3, 4));
    atomic_add_long(longs, 3000000001L * n);
    atomic_add_long(longs + 1, n % 2 == 0 ? -5000000000L : 7L);
})";

void check_atomics(Device& device) {
    constexpr int items = 2048;
    const Buffer<int> integers(device, 6);
    const Buffer<float> floats(device, 12);
    const Buffer<std::int64_t> longs(device, 2);
    Plan plan;
    plan.launch(Phase::pairs, device.compile_text("atomics.cl", atomics_source, {})->kernel("add"),
                items, {{"integers", integers}, {"floats", floats}, {"longs", longs}});
    device.run(plan);
    EXPECT_EQ(integers.read(0, 4), (std::vector{2 * items, 1 - items, items - 1, 31}));
    EXPECT_EQ(integers.read_one(5), 1);
    std::vector<float> sums = {0.5, 0, 0, 0, 1, 2, 3, 0, 1, 2, 3, 4};
    for (float& sum : sums) sum *= items;
    EXPECT_EQ(floats.read(), sums);
    EXPECT_EQ(longs.read(),
              (std::vector{3000000001L * items * (items - 1) / 2, (7 - 5000000000L) * items / 2}));
}

constexpr const char* mathematics_source = R"(
CONSTANT float table[] = {TABLE};
CONSTANT int counts[] = {COUNTS};

KERNEL(32)
void evaluate(GLOBAL const float4* RESTRICT in, GLOBAL float* RESTRICT out, float big, int one) {
    if (global_id() != 0) return;
    const real3 a = xyz(in[0]);
    real3 b = make_real3(-1, 0.5f, REAL(0.1));
    b += 2.0f * a - a / 2.0f;
    const float4 c = with_w(-cross(a, b), 2.0f) * in[0];
    const float x = in[0].w;
    *out++ = dot(a, b);
    *out++ = length(a);
    *out++ = c.x + c.w;
    *out++ = fast_rsqrt(x) + fast_reciprocal(x) + rsqrt(x) + sqrt(x);
    *out++ = exp(x) + log(x) + erfc(x) + erf(x) + pow(x, 1.5f);
    *out++ = sin(x) + cos(x) + acos(x) + atan2(x, 2.0f);
    *out++ = floor(-x) + rint(x) + fabs(-x) + fma(x, x, x) + clamp(x, 0.0f, 0.5f) + max(x, 1.0f);
    *out++ = (float)(mul_hi(0x80000000u, (uint)one * 6u) + popcount((uint)one * 7u));
    *out++ = (float)(abs(-one) - 2 + clamp(one, 2, 3) * min(one, 0));
    *out++ = as_float(as_uint(x) ^ 0x80000000u);
    *out++ = table[one] * (float)counts[one] - NEGATIVE + (ENABLED ? 1.0f : 0.0f);
    *out++ = (big + x) - big;
    const float infinite = big * big;
    *out++ = (isnan(infinite - infinite) ? 1.0f : 0.0f) + (isfinite(infinite) ? 0.0f : 2.0f);
})";

Constants mathematics_constants() {
    return Constants()
        .set("TABLE", std::vector{1.0, -2.5})
        .set("COUNTS", std::vector{3, -4})
        .set("NEGATIVE", -0.25)
        .set("ENABLED", true);
}

class Dialect : public testing::DeviceTest {};
ON_EVERY_DEVICE(Dialect);

TEST_P(Dialect, TeamsExchangeValues) {
    check_teams(device());
}

TEST_P(Dialect, AtomicsLoseNothing) {
    check_atomics(device());
}

TEST_P(Dialect, AnglesAreRightAllRoundTheCircle) {
    constexpr const char* source = R"(
KERNEL(32)
void measure(GLOBAL const float2* RESTRICT points, GLOBAL float* RESTRICT angles) {
    angles[global_id()] = atan2(points[global_id()].y, points[global_id()].x);
})";
    std::vector<float2> points = {{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1e-20F}};
    while (points.size() < 1024) {
        const auto turn = static_cast<float>(points.size());
        points.push_back({turn * std::cos(turn), turn * std::sin(turn)});
    }
    const Buffer<float2> on_device(device(), points);
    const Buffer<float> angles(device(), points.size());
    Plan plan;
    plan.launch(Phase::bonded, device().compile_text("angles.cl", source, {})->kernel("measure"),
                points.size(), {{"points", on_device}, {"angles", angles}});
    device().run(plan);
    const std::vector<float> found = angles.read();
    for (std::size_t index = 0; index < points.size(); ++index) {
        const double exact = std::atan2(double{points[index].y}, double{points[index].x});
        EXPECT_NEAR(found[index], exact, 7e-7 * std::abs(exact)) << index;  // OpenCL's 6 ulp
    }
}

TEST_P(Dialect, MathematicsAgreesWithTheHost) {
    constexpr double x = 0.75;
    const std::vector<double> expected = {
        21.3,
        std::sqrt(14.0),
        1.3 + 2 * x,
        2 / std::sqrt(x) + 1 / x + std::sqrt(x),
        std::exp(x) + std::log(x) + 1 + std::pow(x, 1.5),
        std::sin(x) + std::cos(x) + std::acos(x) + std::atan2(x, 2),
        2 * x + x * x + 1.5,
        6,
        -1,
        -x,
        11.25,
        0,  // sums are not reordered
        3};
    const Buffer<float> out(device(), expected.size());
    const auto program =
        device().compile_text("math.cl", mathematics_source, mathematics_constants());
    Plan plan;
    plan.launch(Phase::pairs, program->kernel("evaluate"), 1,
                {{"in", Buffer<float4>(device(), std::vector<float4>{{1, 2, 3, x}})},
                 {"out", out},
                 {"big", 1e30F},
                 {"one", 1}});
    device().run(plan);
    const std::vector<float> values = out.read();
    for (std::size_t row = 0; row < values.size(); ++row) {
        EXPECT_NEAR(values[row], expected[row], 1e-6 * std::abs(expected[row])) << "row " << row;
    }
}

class Fallbacks : public testing::DeviceTest {};
ON_EVERY_BACKEND(Fallbacks);

TEST_P(Fallbacks, TeamsWorkAtEveryWidth) {
    const DeviceInfo& info = device().info();
    std::vector<int> sizes = info.subgroup_sizes.empty() ? std::vector{8, 64} : info.subgroup_sizes;
    sizes.push_back(0);
    for (const int size : sizes) {
        const auto other = open_device(info, {.subgroup_size = size});
        EXPECT_EQ(other->capabilities().team_size, size == 0 ? 32 : size);
        check_teams(*other);
    }
}

TEST_P(Fallbacks, APartOfACpuComputesAsTheWholeDoes) {
    const Capabilities& whole = device().capabilities();
    if (whole.is_gpu || whole.compute_units < 2) GTEST_SKIP() << "needs a CPU with two cores";
    for (const int index : {0, 1}) {
        const auto part = open_device(device().info(), {}, {index, whole.compute_units / 2});
        EXPECT_EQ(part->capabilities().compute_units, whole.compute_units / 2);
        for (int round = 0; round < 100; ++round) check_atomics(*part);
    }
}

TEST_P(Fallbacks, AtomicsNeedOnly32BitIntegers) {
    const auto plain =
        open_device(device().info(), {.without = {"int64-atomics", "float-atomics"}});
    EXPECT_FALSE(plain->capabilities().int64_atomics || plain->capabilities().float_atomics);
    check_atomics(*plain);
}

void check_compiles(Device& compiler) {
    const auto teams = compiler.compile_text("teams.cl", team_source, {});
    EXPECT_EQ(teams->kernel("exchange")->group_size, 128);
    const auto atomics = compiler.compile_text("atomics.cl", atomics_source, {});
    EXPECT_EQ(atomics->kernel("add")->group_size, 64);
    const auto mathematics =
        compiler.compile_text("math.cl", mathematics_source, mathematics_constants());
    EXPECT_EQ(mathematics->kernel("evaluate")->parameters.size(), 4U);
}

TEST(CudaCompiler, TakesTheWholeDialect) {
    SKIP_WITHOUT_CUDA_COMPILER();
    check_compiles(*testing::cuda_compiler());
}

TEST(AmdCompiler, TakesTheWholeDialect) {
    SKIP_WITHOUT_AMD_COMPILER();
    for (const char* target : testing::amd_targets) {
        SCOPED_TRACE(target);
        testing::AmdCompiler compiler(target);
        check_compiles(compiler);
        EXPECT_GT(compiler.resources().at("exchange").registers, 0);
        EXPECT_EQ(compiler.resources().at("exchange").scratch_bytes, 0);
    }
}

}  // namespace
}  // namespace tessera::gpu
