// What a force or a front end can do through the interfaces alone, with no edit to the engine.
#include <gmock/gmock.h>

#include "engine/device_simulation.h"
#include "engine/droplet.h"
#include "engine/on_ranks/on_ranks.h"
#include "output/edr.h"
#include "reference/simulation.h"
#include "run/run.h"
#include "testing/fluids.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

// A harmonic wall around the plane z = 0, which pushes on the atoms within wall_width of it.
constexpr double wall_width = 0.6, usual_stiffness = 20;

constexpr const char* wall_kernel = R"(
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/sums.h"

KERNEL(TEAM_GROUP(128))
void wall(int owned_slots, GLOBAL const float* stiffness, GLOBAL const float4* positions,
          GLOBAL const AtomInfo* atom_info, GLOBAL const DeviceBox* box, GLOBAL Force* forces,
          GLOBAL long* sums) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    Virial virial = no_virial();
    float energy = 0.0f;
    if (slot < owned_slots && atom_info[slot].atom != NO_ATOM) {
        const float3 height = nearest_image(load_cell(box), make_float3(0.0f, 0.0f, positions[slot].z));
        const float depth = fmax(WALL_WIDTH - fabs(height.z), 0.0f);
        const float push = *stiffness * depth;
        const float3 force = make_float3(0.0f, 0.0f, height.z < 0.0f ? -push : push);
        add_force(forces, slot, force);
        add_to_virial(&virial, height, force);
        energy = 0.5f * push * depth;
    }
    if (WITH_VIRIAL) team_add_virial(team, sums, virial);
    if (WITH_ENERGIES) team_add_to_sum(team, sums, WALL_SUM, energy);
})";

class Wall : public domain::Force {
public:
    explicit Wall(domain::Domain& domain)
        : domain_(domain),
          stiffness_(domain.declare_parameter("wall-k", usual_stiffness)),
          program_(domain, [&domain, sum = domain.potential_sums.allocate_energy("Wall")](
                               gpu::Constants constants, const StepWorkload&) {
              return domain.device.compile_text(
                  "wall", wall_kernel,
                  constants.set("WALL_SUM", sum).set("WALL_WIDTH", wall_width));
          }) {}

    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int) const override {
        domain_.launch(plan, gpu::Phase::bonded, program_(workload).kernel("wall"),
                       domain_.atoms.owned_slots,
                       {{"stiffness", stiffness_}, {"sums", domain_.potential_sums}});
    }

private:
    const domain::Domain& domain_;
    gpu::Buffer<float> stiffness_;
    domain::ForceProgram program_;
};

class ReferenceWall : public reference::Force {
public:
    std::vector<EnergyTerm> energy_terms() const override { return {"Wall"}; }

    void declare(Parameters& parameters) override {
        parameters.declare("wall-k", usual_stiffness, [this](double k) { stiffness_ = k; });
    }

    void add_to(reference::Evaluation& result, const State& state) override {
        for (int atom = 0; atom < size_of(state.positions); ++atom) {
            const double height = state.box.nearest_image({0, 0, state.positions[atom].z}).z;
            const double depth = std::max(wall_width - std::abs(height), 0.0);
            const double force = std::copysign(stiffness_ * depth, height);
            result.forces[atom].z += force;
            result.potential.virial[2].z -= 0.5 * height * force;
            result.potential.energies["Wall"] += 0.5 * stiffness_ * depth * depth;
        }
    }

private:
    double stiffness_ = 0;
};

/// Remembers the steps that it is shown.
class Onlooker : public domain::Force {
public:
    bool wants_to_visit(std::int64_t step) const override { return step % 7 != 3; }
    void visit(std::int64_t step) override { steps_.push_back(static_cast<double>(step)); }
    void save(ForceStates& states) const override { states["onlooker"] = steps_; }

    void restore(const ForceStates& states) override {
        steps_ = states.contains("onlooker") ? states.at("onlooker") : std::vector<double>{};
    }

    static std::vector<double> wanted_before(int end) {
        std::vector<double> steps;
        for (int step = 0; step < end; ++step) {
            if (Onlooker().wants_to_visit(step)) steps.push_back(step);
        }
        return steps;
    }

private:
    std::vector<double> steps_;
};

const engine::SimulationOptions with_extras = {
    .deterministic = true,
    .extra_forces = {[](domain::Domain& domain) { return std::make_unique<Wall>(domain); },
                     [](domain::Domain&) { return std::make_unique<Onlooker>(); }}};

class Extension : public ::testing::Test {
protected:
    Extension() {
        Settings& settings = deck.settings;
        settings.seed = 1;
        settings.generate_velocities.reset();
        settings.steps = 30;
        settings.output = {.log_interval = 10,
                           .measure_interval = 5,
                           .energy_interval = 5,
                           .position_interval = 10,
                           .velocity_interval = 10,
                           .force_interval = 10};
        std::string name = scratch.path();
        name.resize(1024);
        world().broadcast(std::as_writable_bytes(std::span(name)));
        folder = name.c_str();
    }
    ~Extension() override { world().barrier(); }

    std::unique_ptr<run::Run> start(const std::string& name, const State& state,
                                    const run::MakeSimulation& make = {},
                                    const mpi::Communicator& ranks = world()) const {
        const run::MakeSimulation on_device = [&](const State& from) {
            return std::make_unique<engine::DeviceSimulation>(*device, deck.system, deck.settings,
                                                              from, with_extras, ranks);
        };
        const run::RunOptions options = {
            .files = {output::Prefix(folder / name)}, .resume = true, .deterministic = true};
        return std::make_unique<run::Run>(run::Origin(options, ranks), deck.system, deck.settings,
                                          state, make ? make : on_device);
    }

    static void stiffen_at_step_10(run::Run& run) {
        ASSERT_EQ(run.advance_to(10), run::Outcome::paused);
        run.set_parameter("wall-k", 10 * usual_stiffness);
        ASSERT_EQ(run.advance_to_end(), run::Outcome::finished);
    }

    std::vector<double> column(const std::string& name, const std::string& term) const {
        const output::EnergyTable table = output::read_edr(folder / (name + ".edr"));
        return table.find(term) ? table.find(term)->values : std::vector<double>{};
    }

    State checkpointed(const std::string& name) const {
        world().barrier();
        return output::read_checkpoint(folder / (name + ".checkpoint.h5")).state;
    }

    deck::Deck deck =
        peptide_droplet(0.9, {"coulombtype=reaction-field", "rlist=1.15", "nstlist=5"});
    ScratchFolder scratch;
    std::filesystem::path folder;  // the first rank's
};

TEST_F(Extension, AWallHasItsOwnTermAndAParameterThatSurvivesACheckpoint) {
    stiffen_at_step_10(*start("whole", deck.state));
    deck.settings.steps = 18;
    stiffen_at_step_10(*start("resumed", deck.state));
    deck.settings.steps = 30;
    EXPECT_EQ(start("resumed", deck.state)->advance_to_end(), run::Outcome::finished);
    EXPECT_EQ(checkpointed("resumed").forces.at("onlooker"), Onlooker::wanted_before(30));
    if (!world().is_root()) return;

    for (const std::string suffix : {".trr", ".edr"})
        EXPECT_TRUE(read_file(folder / ("whole" + suffix)) ==
                    read_file(folder / ("resumed" + suffix)))
            << suffix;
    EXPECT_THAT(read_file(folder / "whole.log"), ::testing::HasSubstr("Wall"));

    const auto on_host = [&](const State& from) {
        return reference::make_simulation(deck.system, deck.settings, from,
                                          {std::make_shared<ReferenceWall>()});
    };
    stiffen_at_step_10(*start("reference", deck.state, on_host, {}));
    const std::vector<double> wall = column("whole", "Wall");
    ASSERT_EQ(wall.size(), 7u);
    EXPECT_GT(wall[2], 5 * wall[1]);
    EXPECT_GT(wall[1], 1);
    for (const char* term : {"Wall", "Kinetic En.", "Vir-ZZ"}) {
        EXPECT_THAT(column("whole", term),
                    ::testing::Pointwise(::testing::DoubleNear(0.2), column("reference", term)))
            << term;
    }
}

TEST_F(Extension, TwoRunsSwapTheirStates) {
    State warm = deck.state;
    for (Vec3& velocity : warm.velocities) velocity *= 1.3;
    const auto first = start("first", deck.state), second = start("second", warm);
    for (const int step : {4, 8, 12}) {
        first->advance_to(step);
        second->advance_to(step);
    }
    second->set_parameter("wall-k", 50);
    std::array<State, 2> swapped = {second->state(), first->state()};
    first->set_state(swapped[0]);
    second->set_state(swapped[1]);
    for (const int step : {20, 29}) {
        first->advance_to(step);
        second->advance_to(step);
    }

    const std::array<State, 2> ends = {first->state(), second->state()};
    EXPECT_TRUE(!world().is_root() || ends[0].positions != ends[1].positions);
    for (const int index : {0, 1}) {
        State& from = swapped[index];
        for (std::vector<Vec3>* by_atom : {&from.positions, &from.velocities}) {
            by_atom->resize(deck.system.atom_count());
            world().broadcast(std::as_writable_bytes(std::span(*by_atom)));
        }
        engine::DeviceSimulation fresh(*device, deck.system, deck.settings, from, with_extras,
                                       world());
        fresh.advance(29 - 12);
        const State expected = fresh.state();
        EXPECT_TRUE(ends[index].positions == expected.positions) << index;
        EXPECT_TRUE(ends[index].velocities == expected.velocities) << index;
        EXPECT_EQ(ends[index].parameters, expected.parameters);
    }
}

TEST_F(Extension, AStateReturnsToTheSameBuffersAndPlans) {
    engine::DeviceSimulation simulation(*device, deck.system, deck.settings, deck.state,
                                        with_extras, world());
    simulation.advance(5);
    const State earlier = simulation.state();
    const int revision = simulation.context().revision();
    simulation.submit(12);
    const State later = simulation.state();
    simulation.set_parameter("wall-k", 500);
    simulation.advance(3);
    simulation.set_state(earlier);
    simulation.advance(12);
    EXPECT_TRUE(simulation.state().positions == later.positions);
    EXPECT_TRUE(world().size() > 1 || simulation.context().revision() == revision);
    EXPECT_THROW(simulation.set_parameter("floor-k", 1), InputError);
}

// A gas that falls together outgrows its lists, and on several ranks the slots of one of them.
TEST_F(Extension, AForceSeesEachStepOnceThroughOverflowsAndFrames) {
    Fluid gas = make_water(Box::rectangular(9, 9, 9), 1.1);
    gas.settings.coulomb.method = Electrostatics::reaction_field;
    gas.settings.integrator = Integrator::velocity_verlet;
    gas.settings.pair_list = {.drift_tolerance = -1, .radius = 1.2, .interval = 5};
    for (int atom = 0; atom < gas.system.atom_count(); ++atom)
        gas.state.velocities[atom] = 8 * (Vec3{3, 3, 3} - gas.state.positions[atom - atom % 3]);
    engine::DeviceSimulation simulation(*device, gas.system, gas.settings, gas.state, with_extras,
                                        world());
    const int capacity = simulation.context().stages().list.capacity().entries;
    simulation.advance(12);
    simulation.forces();
    simulation.set_state(simulation.state());
    simulation.advance(28);
    EXPECT_TRUE(world().any(simulation.context().stages().list.capacity().entries > capacity));
    EXPECT_EQ(simulation.state().forces.at("onlooker"), Onlooker::wanted_before(41));
}

}  // namespace
}  // namespace tessera::testing
