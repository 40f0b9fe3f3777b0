#include "bench/reduction.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "bench/limits.h"
#include "support/arithmetic.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::bench {
namespace {

constexpr const char* bounding_kernel = R"(
#include "kernels/extremes.h"
KERNEL(TEAM_GROUP(64))
void bound(GLOBAL const float* values, int count, GLOBAL int* extremes) {
    DECLARE_TEAM(team);
    const bool has_one = global_id() < count;
    team_add_to_minimum(team, extremes, 1, has_one ? values[global_id()] : INFINITY);
    team_add_to_maximum(team, extremes, 1, has_one ? values[global_id()] : -INFINITY);
})";

class Reductions : public testing::DeviceTest {
protected:
    static domain::Bounds bounds_of(const domain::Extremes& extremes,
                                    const std::vector<float>& values) {
        gpu::Plan plan;
        plan.launch(gpu::Phase::output,
                    device().compile_text("bound", bounding_kernel, {})->kernel("bound"),
                    values.size(),
                    {{"values", gpu::Buffer<float>(device(), values)},
                     {"count", size_of(values)},
                     {"extremes", extremes}});
        device().run(plan);
        const std::vector<domain::Bounds> bounds = extremes.take({});
        EXPECT_EQ(bounds[0].minimum, INFINITY);
        EXPECT_EQ(bounds[0].maximum, -INFINITY);
        return bounds[1];
    }
};
ON_EVERY_DEVICE(Reductions);

TEST_P(Reductions, ExtremesAreExactForEitherSignAndKeepANaN) {
    const domain::Extremes extremes(device(), 2);
    std::mt19937 random(1);
    std::vector<float> values(1001);
    for (const auto& [low, high] : {std::pair{-1e30F, 1e30F}, {-2.0F, -1.0F}, {1e-20F, 1e-19F}}) {
        for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
        const domain::Bounds bounds = bounds_of(extremes, values);
        EXPECT_EQ(bounds.minimum, std::ranges::min(values));
        EXPECT_EQ(bounds.maximum, std::ranges::max(values));
    }
    values[500] = NAN;
    const domain::Bounds bounds = bounds_of(extremes, values);
    EXPECT_TRUE(std::isnan(bounds.minimum) && std::isnan(bounds.maximum));
}

TEST_P(Reductions, EveryPatternIsExactAtAnyLength) {
    for (const Pattern& pattern : all_patterns()) {
        for (const int elements : {1, 6, 4096, 200'003}) {
            const Reduction reduction(device(), pattern, elements);
            EXPECT_EQ(reduction.compute(), reduction.exact()) << pattern.name << " of " << elements;
        }
    }
}

TEST(Patterns, StatisticsAgreeWithTwoPassesOverEveryElement) {
    const Pattern& pattern = all_patterns().back();
    const Input input(pattern, 150'000);
    std::vector<double> values = {input.last[0]};
    for (int index = 0; index < input.count - 1; ++index)
        values.push_back(input.period[index % input.period.size()][0]);
    double sum = 0, squares = 0;
    for (const double value : values) sum += value;
    for (const double value : values) squares += square(value - sum / input.count);

    const Answers answers = answers_from(pattern, input, exact_totals(pattern, input));
    EXPECT_EQ(answers[0], (Answer{"count", 150'000}));
    EXPECT_EQ(answers[1], (Answer{"min", 9985}));
    EXPECT_EQ(answers[2], (Answer{"max", 10100}));
    EXPECT_NEAR(answers[3].value, sum / input.count, 1e-9);
    EXPECT_NEAR(answers[4].value, std::sqrt(squares / input.count), 1e-9);
}

TEST(Patterns, CompileForCuda) {
    SKIP_WITHOUT_CUDA_COMPILER();
    gpu::Device& device = *testing::cuda_compiler();
    for (const Pattern& pattern : all_patterns()) EXPECT_NO_THROW(Reduction(device, pattern, 100));
    EXPECT_NO_THROW(measure_limits(device, 100));
}

testing::Outcome run_bench(const std::string& arguments) {
    return testing::run_command(testing::tessera_program() + " bench " + arguments);
}

TEST(BenchCommand, ReportsEveryPattern) {
    const testing::Outcome outcome =
        run_bench("reductions --elements 1001 --without fp64 --subgroup-size 0 --json");
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count("\"correct\": true"), 6);
    EXPECT_EQ(outcome.count("\"least_modulus\": 5.0"), 2);
}

TEST(BenchCommand, RefusesWhatItCannotMeasure) {
    for (const char* arguments : {"", "sums", "reductions --elements 0",
                                  "limits --elements 268435457", "limits --backend reference"}) {
        EXPECT_EQ(run_bench(arguments).status, 2) << arguments;
    }
}

}  // namespace
}  // namespace tessera::bench
