#pragma once

#include <optional>

#include "model/simulation.h"
#include "testing/devices.h"
#include "testing/fluids.h"

namespace tessera::testing {

/// The device's dynamics alone: its forces come from the reference force field. `fluid` must
/// outlive it.
std::unique_ptr<Simulation> simulate_on(gpu::Device& device, const Fluid& fluid);

/// One test body for the reference backend, which has no target, and for the devices.
class BackendTest : public ::testing::TestWithParam<std::optional<Target>> {
protected:
    void SetUp() override;

    /// With its start constrained, unless the settings say that it is a continuation.
    static std::unique_ptr<Simulation> start(const Fluid& fluid) {
        return start(fluid, GetParam());
    }
    static std::unique_ptr<Simulation> start(const Fluid& fluid, std::optional<Target> target);

    /// For 25 steps on the device, in the state and in the last sample.
    static void expect_to_follow_the_reference(const Fluid& fluid);

    static double tolerance(double in_double, double in_float) {
        return GetParam() ? in_float : in_double;
    }
};

std::string backend_name(const ::testing::TestParamInfo<std::optional<Target>>& backend);

#define ON_BACKENDS(Suite, ...)                                       \
    INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), \
                             ::tessera::testing::backend_name)

}  // namespace tessera::testing
