// Thermostats and barostats.
#include <numeric>

#include "dynamics/rig.h"
#include "dynamics/systems.h"
#include "kernels/host_dialect.h"
#include "model/thermodynamics.h"
#include "model/units.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/random.h"

namespace tessera::testing {
namespace {

constexpr double thermal_energy = 300 * units::boltzmann;

struct Method {
    std::string name;
    Fluid fluid;
};

/// Every integrator, thermostat, barostat and kind of box coupling appears.
std::vector<Method> every_method() {
    using enum Integrator;
    using enum BoxCoupling;
    std::vector<Method> methods;
    const auto add = [&](const char* name, Integrator integrator, Thermostat thermostat,
                         Barostat barostat, BoxCoupling coupling) -> Fluid& {
        Fluid fluid = make_mixture();
        fluid.settings.integrator = integrator;
        fluid.settings.motion_removal = MotionRemoval::linear;
        fluid.settings.motion_removal_interval = 7;
        fluid.settings.output.measure_interval = 5;
        fluid.state.step = (std::int64_t{1} << 32) - 10;
        heat(fluid, thermostat, 0.2, 3);
        press(fluid, barostat, coupling, 1, 6);
        methods.push_back({name, std::move(fluid)});
        return methods.back().fluid;
    };
    add("plain", leap_frog, Thermostat::none, Barostat::none, isotropic);
    add("stochastic", leap_frog, Thermostat::v_rescale, Barostat::c_rescale, isotropic);
    add("extended", leap_frog, Thermostat::nose_hoover, Barostat::parrinello_rahman, anisotropic);
    add("weak", leap_frog, Thermostat::berendsen, Barostat::berendsen, anisotropic)
        .settings.motion_removal = MotionRemoval::none;
    add("chain", velocity_verlet, Thermostat::nose_hoover, Barostat::parrinello_rahman,
        semi_isotropic)
        .settings.thermostat.chain_length = 4;
    add("verlet", velocity_verlet, Thermostat::v_rescale, Barostat::berendsen, isotropic);
    add("langevin", langevin, Thermostat::none, Barostat::c_rescale, semi_isotropic)
        .settings.thermostat.baths[1] = {
        0, 0.5, Annealing::periodic, {0, 0.01, 0.03}, {100, 500, 100}};
    return methods;
}

class DeviceMotion : public BackendTest {};
ON_BACKENDS(DeviceMotion, Target::cpu, Target::cpu_teams, Target::cpu_subgroups, Target::opencl_gpu,
            Target::cuda);

TEST_P(DeviceMotion, FollowsTheReference) {
    for (const auto& [name, fluid] : every_method()) {
        SCOPED_TRACE(name);
        expect_to_follow_the_reference(fluid);
    }
    SCOPED_TRACE("polymer");
    Fluid polymer = make_polymer();
    polymer.settings.integrator = Integrator::langevin;
    heat(polymer, Thermostat::none, 1, 1);
    expect_to_follow_the_reference(polymer);
}

class Coupling : public BackendTest {};
ON_BACKENDS(Coupling, std::nullopt, Target::cpu, Target::opencl_gpu, Target::cuda);

TEST_P(Coupling, ASplitRunEqualsAWholeRun) {
    for (auto [name, fluid] : every_method()) {
        // Only a deterministic run sums the virial in a fixed order.
        if (GetParam()) fluid.settings.barostat.method = Barostat::none;
        const auto whole = start(fluid);
        fluid.state = whole->state();
        fluid.settings.continuation = true;
        for (const int steps : {1, 2, 3, 5, 6}) {
            whole->advance(steps);
            const auto part = start(fluid);
            part->advance(steps);
            fluid.state = part->state();
        }
        const State expected = whole->state();
        EXPECT_EQ(position_difference(fluid.state, expected), 0) << name;
        EXPECT_EQ(velocity_difference(fluid.state, expected), 0) << name;
        EXPECT_TRUE(fluid.state.coupling == expected.coupling) << name;
    }
}

TEST_P(Coupling, ConservedEnergyAccountsForTheBaths) {
    for (auto [name, fluid] : every_method()) {
        if (name == "plain" || name == "langevin") continue;
        fluid.settings.time_step = 0.001;
        // The step after a strain also pulls the constraints back, which is no lasting energy.
        fluid.settings.output.measure_interval = fluid.settings.barostat.interval;
        fluid.settings.barostat.coupling_time = name == "stochastic" ? 5 : 1;
        for (HeatBath& bath : fluid.settings.thermostat.baths) bath.temperature = 450;
        const auto simulation = start(fluid);
        simulation->advance(12);  // the lattice's first steps shift even a plain run by 0.4
        simulation->take_samples();
        simulation->advance(200);
        const std::vector<Sample> samples = simulation->take_samples();
        const Thermodynamics thermodynamics(fluid.system, fluid.settings);
        const Observables first = thermodynamics.observe(samples.front());
        const Observables last = thermodynamics.observe(samples.back());
        EXPECT_GT(std::abs(last.total - first.total), 20) << name;
        EXPECT_NEAR(last.conserved, first.conserved, 0.5) << name;
    }
}

struct Moments {
    double mean = 0, variance = 0;
};

Moments moments_of(const std::vector<double>& values) {
    Moments moments{std::reduce(values.begin(), values.end()) / size_of(values)};
    for (const double value : values)
        moments.variance += square(value - moments.mean) / size_of(values);
    return moments;
}

Moments observe(Simulation& simulation, int steps, double (*quantity)(const Sample&)) {
    simulation.advance(steps / 20);
    simulation.take_samples();
    simulation.advance(steps);
    std::vector<double> values;
    for (const Sample& sample : simulation.take_samples()) values.push_back(quantity(sample));
    return moments_of(values);
}

// About 1500 independent values each, so means are known to 0.8% and variances to 4.5%.
TEST_P(Coupling, KineticEnergyIsCanonical) {
    for (const Thermostat method :
         {Thermostat::v_rescale, Thermostat::nose_hoover, Thermostat::none}) {
        Fluid gas = make_ideal_gas(8, 3);
        const bool is_chain = method == Thermostat::nose_hoover;
        heat(gas, method, is_chain ? 0.016 : 0.002, 1);
        gas.settings.thermostat.chain_length = 4;
        gas.settings.integrator = Integrator::velocity_verlet;
        if (method == Thermostat::none) gas.settings.integrator = Integrator::langevin;
        gas.settings.output.measure_interval = 0;
        const auto simulation = start(gas);
        std::vector<double> energies;
        for (int sample = 0; sample < 1500; ++sample) {
            simulation->advance(is_chain ? 4 : 2);
            double kinetic = 0;
            for (const Vec3 velocity : simulation->state().velocities)
                kinetic += 20 * dot(velocity, velocity);
            energies.push_back(kinetic / thermal_energy);
        }
        const Moments moments = moments_of(energies);
        EXPECT_NEAR(moments.mean, 12, 0.4) << static_cast<int>(method);
        EXPECT_NEAR(moments.variance, 12, 2) << static_cast<int>(method);
    }
}

// N points have a volume that is gamma distributed with shape N + 1, in units of k T / P.
TEST_P(Coupling, CellRescalingGivesAnIdealGasItsVolumes) {
    Fluid gas = make_ideal_gas(30, 10);
    heat(gas, Thermostat::v_rescale, 0, 1);
    press(gas, Barostat::c_rescale, BoxCoupling::isotropic, 0.02, 1);
    const double pressure = units::bar_per_energy_density * thermal_energy * 31 / 1000;
    gas.settings.barostat.pressure = 0.01 * pressure * gas.settings.barostat.pressure;
    gas.settings.barostat.compressibility = 5e3 / pressure * gas.settings.barostat.compressibility;
    gas.settings.integrator = Integrator::velocity_verlet;
    const Moments volume = observe(
        *start(gas), 6000, [](const Sample& sample) { return sample.box.volume() * 0.031; });
    EXPECT_NEAR(volume.mean, 31, 1);
    EXPECT_NEAR(volume.variance, 31 * 1.05, 7);  // steps of a tenth of the coupling time add 5%
}

// The first strain is a drift, and a noise that grows as the root of the temperature.
TEST_P(Coupling, CellRescalingTakesTheEnsembleTemperature) {
    Fluid fluid = make_mixture();
    heat(fluid, Thermostat::v_rescale, 0.2, 1);
    press(fluid, Barostat::c_rescale, BoxCoupling::isotropic, 0.1, 1);
    const auto first_strain = [&] {
        const auto simulation = start(fluid);
        simulation->advance(1);
        return std::log(simulation->state().box.a.x / fluid.state.box.a.x);
    };
    const double at_300 = first_strain();
    fluid.settings.thermostat.baths[0] = {.temperature = 0, .coupling_time = -1};
    const double with_an_uncoupled_bath = first_strain();
    fluid.settings.barostat.temperature_source = EnsembleTemperature::constant;
    const double drift = first_strain();
    fluid.settings.barostat.constant_temperature = 1200;

    const double noise = at_300 - drift;
    ASSERT_GT(std::abs(noise), 2e-5);
    EXPECT_NEAR(with_an_uncoupled_bath - drift, noise, 1e-6);
    EXPECT_NEAR(first_strain() - drift, 2 * noise, 1e-6);
}

TEST_P(Coupling, AnInertBoxMovesBetweenItsMeasurements) {
    Fluid gas = make_ideal_gas(8, 3);
    press(gas, Barostat::parrinello_rahman, BoxCoupling::isotropic, 1, 10);
    const auto simulation = start(gas);
    simulation->advance(20);
    std::vector<std::int64_t> first_steps_in_a_new_box;
    Box box = gas.state.box;
    for (const Sample& sample : simulation->take_samples()) {
        if (std::exchange(box, sample.box) != sample.box)
            first_steps_in_a_new_box.push_back(sample.step);
    }
    EXPECT_EQ(first_steps_in_a_new_box, (std::vector<std::int64_t>{5, 15}));
}

TEST_P(Coupling, AnnealingLeadsTheTemperature) {
    Fluid gas = make_ideal_gas(8, 3);
    heat(gas, Thermostat::berendsen, gas.settings.time_step, 1);
    gas.settings.integrator = Integrator::velocity_verlet;
    gas.settings.time_at_step_zero = 0.004;
    gas.settings.thermostat.baths[0] = {
        0, 0.002, Annealing::single, {0, 0.02, 0.04}, {300, 400, 350}};
    const auto simulation = start(gas);
    simulation->advance(30);
    const std::vector<Sample> samples = simulation->take_samples();
    const Thermodynamics thermodynamics(gas.system, gas.settings);
    for (const auto& [step, temperature] : {std::pair{3, 350}, {8, 400}, {13, 375}, {29, 350}}) {
        EXPECT_NEAR(thermodynamics.observe(samples[step]).temperature, temperature, 1e-3);
    }
}

TEST_P(Coupling, AShearedBoxStaysInRange) {
    Fluid gas = make_ideal_gas(8, 3);
    press(gas, Barostat::berendsen, BoxCoupling::anisotropic, 0.002, 1);
    gas.settings.barostat.pressure = {{{12, -40, 0}, {-40, 12, -40}, {0, -40, 12}}};
    const auto simulation = start(gas);
    simulation->advance(300);
    int flips = 0;
    double lean = 0;
    for (const Sample& sample : simulation->take_samples()) {
        const Box& box = sample.box;
        EXPECT_LE(std::max(std::abs(box.b.x), std::abs(box.c.x)), 0.502 * box.a.x);
        EXPECT_LE(std::abs(box.c.y), 0.502 * box.b.y);
        flips += std::exchange(lean, box.b.x) > box.b.x + 1 ? 1 : 0;
    }
    EXPECT_GE(flips, 1);
}

TEST(Random, PhiloxGivesItsPublishedValues) {
    const RandomWords words =
        philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822);
    EXPECT_EQ(std::to_array(words.word),
              (std::array<uint, 4>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Random, ChiSquaredHasItsMeanAndVariance) {
    for (const double degrees : {0.7, 2.0, 5.5, 3e6}) {
        std::vector<double> values;
        for (int step = 0; step < 100000; ++step) {
            RandomStream stream = random_stream(1, step, RANDOM_FOR_BATH, 0);
            values.push_back(draw_chi_squared(&stream, degrees));
        }
        const Moments moments = moments_of(values);
        EXPECT_NEAR(moments.mean, degrees, 4 * std::sqrt(2 * degrees / size_of(values)));
        EXPECT_NEAR(moments.variance / (2 * degrees), 1, 0.05);
    }
}

}  // namespace
}  // namespace tessera::testing
