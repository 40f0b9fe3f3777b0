#include "dynamics/rig.h"

#include <algorithm>
#include <random>

#include "domain/transfer.h"
#include "dynamics/minimiser_kernels.h"
#include "dynamics/motion.h"
#include "dynamics/systems.h"
#include "model/driving.h"
#include "reference/force_field.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

constexpr int padding_slots = 13;

class Rig : public Simulation {
public:
    Rig(gpu::Device& device, const Fluid& fluid)
        : system_(fluid.system),
          force_field_(fluid.system, fluid.settings),
          corrections_(fluid.system, fluid.settings),
          settings_(fluid.settings),
          state_(fluid.state),
          domain_(device, fluid.system, {fluid.system.atom_count() + padding_slots}, false),
          energy_sums_(allocate_energies()),
          motion_(domain_, fluid.system, settings_, state_) {
        remove_flow(system_, settings_, state_);
        domain::upload(domain_, fluid.system, state_);
        domain_.potential_sums.follow_lambda(settings_.free_energy);
        supply_lambdas();
        std::vector<AtomRecord> records = domain::download(domain_);
        std::ranges::shuffle(records, std::mt19937(1));
        domain::upload(domain_, records);
        for (const AtomRecord& record : records) atom_in_slot_.push_back(record.info.atom);
        run([&](gpu::Plan& plan) { motion_.add_after_sort(plan); });
    }

    Potential potential() override { return evaluate().potential; }
    std::vector<Vec3> forces() override { return evaluate().forces; }

    void constrain_start() override {
        run([&](gpu::Plan& plan) { motion_.add_constrain_start(plan); });
    }

    void submit(std::int64_t steps) override {
        for (; steps > 0; --steps) take_step(false);
    }

    void advance_measured() override { take_step(true); }

    std::vector<Sample> take_samples() override {
        collect_samples();
        return std::exchange(samples_, {});
    }

    State state() override {
        if (motion_.workload_of(state_.step).completes_velocities) {
            supply_forces(false);
            run([&](gpu::Plan& plan) { motion_.complete_velocities(plan, state_.step); });
        }
        read_positions();
        force_field_.construct_sites(state_.box, state_.positions);
        state_.velocities = domain::collect(domain_, domain_.atoms.velocities);
        add_flow(system_, settings_, state_);
        state_.coupling = motion_.coupling_state();
        return state_;
    }

    std::unique_ptr<MinimiserBackend> minimiser_backend() override {
        minimiser_.emplace(domain_, motion_.constraints(), settings_);
        return std::make_unique<Slopes>(*this);
    }

    void set_state(State) override { throw std::logic_error("the rig keeps its state"); }
    void set_parameter(std::string_view name, double value) override {
        domain_.parameters.set(name, value);
    }
    std::vector<std::string> energy_terms() const override { return force_field_.energy_terms(); }
    int restart_interval() const override { return 1; }
    Description describe() const override { return {}; }
    std::vector<PhaseTime> phase_times() override { return {}; }

private:
    struct Slopes : dynamics::DeviceMinimiserBackend {
        explicit Slopes(Rig& of) : rig(of) {}
        dynamics::MinimiserKernels& minimiser() override { return *rig.minimiser_; }
        Potential compute_forces() override { return rig.supply_forces(false); }
        void note_new_positions() override {}
        Rig& rig;
    };

    void run(const std::function<void(gpu::Plan&)>& add_work) {
        gpu::Plan plan;
        add_work(plan);
        domain_.device.run(plan);
        const Status status = domain_.status.read_one();
        if (status.halt == RUNNING) return;
        const BlowUp::Cause cause = status.halt == HALT_NOT_FINITE ? BlowUp::Cause::not_finite
                                    : status.halt == HALT_RUNAWAY_ATOM
                                        ? BlowUp::Cause::runaway_atom
                                        : BlowUp::Cause::constraint_failure;
        throw BlowUp(cause, status.step + status.halt_offset, {status.halt_atom}, state_);
    }

    std::map<std::string, int> allocate_energies() {
        std::map<std::string, int> sums;
        for (const std::string& term : force_field_.energy_terms())
            sums[term] = domain_.potential_sums.allocate_energy(term);
        return sums;
    }

    void read_positions() {
        const std::vector<float4> positions = domain_.atoms.positions.read();
        for (int slot = 0; slot < size_of(atom_in_slot_); ++slot) {
            state_.positions[atom_in_slot_[slot]] = to_vec3(positions[slot]);
        }
        state_.box = domain_.read_box();
    }

    reference::Evaluation evaluate() {
        read_positions();
        return force_field_.compute(state_);
    }

    void supply_lambdas() const {
        const Lambdas lambdas = lambdas_at(settings_.free_energy, state_.step);
        domain_.lambdas.write(std::vector<float>(lambdas.values.begin(), lambdas.values.end()));
    }

    Potential supply_forces(bool with_sums) {
        supply_lambdas();
        const reference::Evaluation evaluation = evaluate();
        std::vector<float4> forces;
        for (const int atom : atom_in_slot_) forces.push_back(to_float4(evaluation.forces[atom]));
        domain_.atoms.forces.write(std::as_bytes(std::span(forces)));
        if (with_sums) supply_sums(evaluation.potential);
        return evaluation.potential;
    }

    /// As force kernels leave them: without the analytic corrections.
    void supply_sums(const Potential& potential) {
        Potential analytic;
        corrections_.add_to(analytic, state_.box);
        std::vector<long> words(static_cast<std::size_t>(domain_.potential_sums.count()) *
                                SUM_WORDS);
        const auto put = [&](std::size_t sum, double value) {
            words[sum * SUM_WORDS] = std::lround(std::ldexp(value, SUM_FRACTION_BITS));
        };
        const Matrix3 virial = potential.virial - analytic.virial;
        for (int i = 0; i < 9; ++i) put(SUM_VIRIAL + i, virial[i / 3][i % 3]);
        for (const auto& [term, sum] : energy_sums_)
            put(sum, potential.energies[term] - analytic.energies[term]);
        domain_.potential_sums.memory()->write(words.data(), 0, words.size() * sizeof(long));
    }

    void take_step(bool measured) {
        const StepWorkload workload = motion_.workload_of(state_.step, measured);
        supply_forces(workload.virial);
        run([&](gpu::Plan& plan) {
            motion_.add_step(plan, workload, 0);
            motion_.add_before_sort(plan);
            domain_.add_count_steps(plan, 1);
        });
        if (++state_.step % dynamics::Motion::sample_capacity == 0) collect_samples();
    }

    void collect_samples() {
        for (Sample& sample : motion_.take_samples()()) samples_.push_back(std::move(sample));
    }

    const System& system_;
    reference::ForceField force_field_;
    Corrections corrections_;
    Settings settings_;
    State state_;
    domain::Domain domain_;
    std::map<std::string, int> energy_sums_;
    dynamics::Motion motion_;
    std::optional<dynamics::MinimiserKernels> minimiser_;
    std::vector<int> atom_in_slot_;
    std::vector<Sample> samples_;
};

void expect_near(const Matrix3& first, const Matrix3& second, double tolerance) {
    for (int row = 0; row < 3; ++row) EXPECT_LT(length(first[row] - second[row]), tolerance);
}

}  // namespace

std::unique_ptr<Simulation> simulate_on(gpu::Device& device, const Fluid& fluid) {
    return std::make_unique<Rig>(device, fluid);
}

void BackendTest::SetUp() {
    if (GetParam() && device_for(*GetParam()) == nullptr) {
        GTEST_SKIP() << "this machine has no " << backend_name({GetParam(), 0}) << " device";
    }
}

std::unique_ptr<Simulation> BackendTest::start(const Fluid& fluid, std::optional<Target> target) {
    auto simulation = target
                          ? simulate_on(*device_for(*target), fluid)
                          : reference::make_simulation(fluid.system, fluid.settings, fluid.state);
    if (!fluid.settings.continuation) simulation->constrain_start();
    return simulation;
}

void BackendTest::expect_to_follow_the_reference(const Fluid& fluid) {
    const auto device = start(fluid), reference = start(fluid, std::nullopt);
    device->advance(25);
    reference->advance(25);
    const State actual = device->state(), expected = reference->state();
    EXPECT_LT(position_difference(actual, expected), 5e-5);
    EXPECT_LT(velocity_difference(actual, expected), 5e-3);
    expect_near({actual.box.a, actual.box.b, actual.box.c},
                {expected.box.a, expected.box.b, expected.box.c}, 1e-5);

    const Sample last = device->take_samples().back(), wanted = reference->take_samples().back();
    const double scale = trace(wanted.kinetic);
    EXPECT_EQ(last.step, wanted.step);
    expect_near(last.kinetic, wanted.kinetic, 1e-4 * scale);
    expect_near(last.potential.virial, wanted.potential.virial, 3e-3 * scale);
    EXPECT_NEAR(last.group_kinetic.back(), wanted.group_kinetic.back(), 1e-4 * scale);
    EXPECT_NEAR(last.bath_energy, wanted.bath_energy, 1e-4 * scale);
    EXPECT_NEAR(last.cosine_amplitude, wanted.cosine_amplitude, 1e-4);
    EXPECT_NEAR(last.box.volume(), wanted.box.volume(), 1e-4);
    const LambdaDependence &slopes = last.potential.by_lambda, &exact = wanted.potential.by_lambda;
    EXPECT_NEAR(slopes.slopes[LambdaPart::mass], exact.slopes[LambdaPart::mass], 1e-4 * scale);
    EXPECT_NEAR(slopes.constraint_slope, exact.constraint_slope, 1e-3 * scale);
    expect_near(last.box_velocity, wanted.box_velocity, 1e-3);
    for (const auto values :
         {&Sample::velocity_scaling, &Sample::chain_positions, &Sample::chain_velocities}) {
        ASSERT_EQ((last.*values).size(), (wanted.*values).size());
        for (std::size_t i = 0; i < (wanted.*values).size(); ++i) {
            const double value = (wanted.*values)[i];
            EXPECT_NEAR((last.*values)[i], value, 1e-3 * std::max(1.0, std::abs(value)));
        }
    }
}

std::string backend_name(const ::testing::TestParamInfo<std::optional<Target>>& backend) {
    return backend.param ? target_name({*backend.param, 0}) : "reference";
}

}  // namespace tessera::testing
