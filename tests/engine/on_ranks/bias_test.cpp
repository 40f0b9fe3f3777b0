#include <gmock/gmock.h>

#include <numeric>

#include "engine/device_simulation.h"
#include "engine/on_ranks/on_ranks.h"
#include "reference/bias.h"
#include "reference/simulation.h"
#include "testing/fluids.h"

namespace tessera::testing {
namespace {

/// A spring between two atoms. It wants no atoms at some steps, and the potential at others.
class RecordingSpring : public Bias {
public:
    std::vector<std::int64_t> steps;
    std::vector<double> distances, potentials;

    bool has_seen(std::int64_t step) const override {
        return !steps.empty() && steps.back() == step;
    }
    void start(const System&, const Settings&, Use, const ForceStates&) override {}
    void note_new_positions() override {}

    const Request& request(std::int64_t step) override {
        requested_step_ = step;
        request_ = {step % 7 == 3 ? std::vector<int>{} : std::vector{0, 30}, step % 9 == 4};
        return request_;
    }

    void see(const Box& box, std::span<const Vec3> positions, const Potential* unbiased) override {
        steps.push_back(requested_step_);
        if (unbiased) potentials.push_back(unbiased->energies.potential());
        response_ = {};
        if (positions.empty()) return;
        const Vec3 link = box.nearest_image(positions[1] - positions[0]);
        distances.push_back(length(link));
        response_ = {request_.atoms, {500 * link, -500 * link}};
    }

    const Response& response() const override { return response_; }
    void save(ForceStates&) override {}
    bool wants_to_stop() const override { return false; }

private:
    std::int64_t requested_step_ = 0;
    Request request_;
    Response response_;
};

// A gas that falls together outgrows its lists, and on several ranks the slots of one of them.
TEST(HostBias, SeesEachStepOnceThroughOverflowsAndFrames) {
    Fluid gas = make_water(Box::rectangular(9, 9, 9), 1.1);
    gas.settings.coulomb.method = Electrostatics::reaction_field;
    gas.settings.integrator = Integrator::velocity_verlet;
    gas.settings.pair_list = {.drift_tolerance = -1, .radius = 1.2, .interval = 5};
    for (int atom = 0; atom < gas.system.atom_count(); ++atom)
        gas.state.velocities[atom] = 8 * (Vec3{3, 3, 3} - gas.state.positions[atom - atom % 3]);
    const auto got = std::make_shared<RecordingSpring>(),
               want = std::make_shared<RecordingSpring>();
    engine::DeviceSimulation simulation(*device, gas.system, gas.settings, gas.state,
                                        {.deterministic = true, .bias = got}, world());
    const int capacity = simulation.context().stages().list.capacity().entries;
    simulation.advance(12);
    simulation.forces();
    simulation.set_state(simulation.state());
    simulation.advance(28);
    simulation.state();
    EXPECT_TRUE(world().any(simulation.context().stages().list.capacity().entries > capacity));

    reference::make_simulation(
        gas.system, gas.settings, gas.state,
        {std::make_shared<reference::BiasForce>(gas.system, gas.settings, want)})
        ->advance(40);
    std::vector<std::int64_t> steps(41);
    std::iota(steps.begin(), steps.end(), 0);
    EXPECT_EQ(got->steps, steps);
    EXPECT_EQ(want->steps, steps);
    EXPECT_THAT(got->distances, ::testing::Pointwise(::testing::DoubleNear(1e-4), want->distances));
    EXPECT_THAT(got->potentials,
                ::testing::Pointwise(::testing::DoubleNear(0.1), want->potentials));
}

}  // namespace
}  // namespace tessera::testing
