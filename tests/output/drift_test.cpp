#include "output/drift.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tessera::output {
namespace {

/// For 100 atoms, sampled every 0.1 ps. The slope and the swing are per atom.
bool warns(const Settings& settings, int samples, double slope, double swing = 0) {
    constexpr int atoms = 100;
    Trend trend;
    for (int sample = 0; sample < samples; ++sample) {
        const double time = 0.1 * sample;
        trend.add(time, atoms * (slope * time + swing * std::sin(time)));
    }
    return !drift_warning(settings, atoms, trend).empty();
}

TEST(Drift, IsToldOnlyWhenItIsLargeAndCertain) {
    EXPECT_TRUE(warns({}, 1000, 0.1, 1));
    EXPECT_TRUE(warns({}, 1000, -0.1));
    EXPECT_FALSE(warns({}, 1000, 0.02));  // four times the tolerance
    EXPECT_FALSE(warns({}, 3, 10));       // too few samples
    EXPECT_FALSE(warns({}, 8, 0.1));      // too small a change
    EXPECT_FALSE(warns({}, 45, 0, 0.3));  // part of a swing, whose slope is 0.11
    EXPECT_TRUE(warns({}, 45, 0, 10));    // no sound run swings so far
}

TEST(Drift, IsNotJudgedWithNoiseOrWorkOrWithoutATolerance) {
    EXPECT_FALSE(warns({.integrator = Integrator::langevin}, 1000, 1));
    EXPECT_FALSE(warns({.thermostat = {.method = Thermostat::v_rescale}}, 1000, 1));
    EXPECT_FALSE(warns({.electric_field = {ElectricField{.amplitude = 1}}}, 1000, 1));
    EXPECT_FALSE(warns({.pair_list = {.drift_tolerance = -1}}, 1000, 1));
    EXPECT_TRUE(warns({.thermostat = {.method = Thermostat::nose_hoover}}, 1000, 1));
}

}  // namespace
}  // namespace tessera::output
