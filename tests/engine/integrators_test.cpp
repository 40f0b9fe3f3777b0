#include "engine/collapsing_gas.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

class Integrators : public DeviceTest {
protected:
    static void expect_to_survive_overflows(const std::string& integrator) {
        const deck::Deck deck = collapsing_gas(integrator);
        engine::DeviceSimulation simulation(device(), deck.system, deck.settings, deck.state, {});
        const int capacity = list_capacity(simulation);
        expect_as_reference(collapse(simulation, deck.settings), deck);
        EXPECT_GT(list_capacity(simulation), capacity) << "the list did not overflow";
    }
};
ON_EVERY_BACKEND(Integrators);

TEST_P(Integrators, VelocityVerletSurvivesOverflows) {
    expect_to_survive_overflows("md-vv");
}

TEST_P(Integrators, LangevinSurvivesOverflows) {
    expect_to_survive_overflows("sd");
}

TEST_P(Integrators, ConjugateGradientsSurviveOverflows) {
    expect_to_survive_overflows("cg");
}

TEST_P(Integrators, SurviveRegrowthOnRanks) {
    const Outcome outcome =
        run_command(format("{}'{}' {} --gtest_filter='Regrowth.*'", mpirun(3),
                           test_program("engine_on_ranks"), device().info().backend));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count("[  PASSED  ] 1 test"), 3) << outcome.output;
}

}  // namespace
}  // namespace tessera::testing
