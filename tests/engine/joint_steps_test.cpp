#include <gmock/gmock.h>

#include "domain/transfer.h"
#include "engine/device_simulation.h"
#include "gpu/joint_launches.h"
#include "gpu/joint_source.h"
#include "testing/decks.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

using Launch = gpu::Plan::Launch;
using Overrides = std::vector<std::string>;

/// It has a launch of every joinable kernel.
deck::Deck methanol_with_everything(const Overrides& more = {}) {
    Overrides overrides = {"pcoupl=no",
                           "init-lambda-state=1",
                           "pull=yes",
                           "pull-ngroups=2",
                           "pull-ncoords=1",
                           "pull-group1-name=SOL",
                           "pull-group2-name=MOL",
                           "pull-group1-pbcatom=7",
                           "pull-pbc-ref-prev-step-com=yes",
                           "pull-cylinder-r=0.8",
                           "pull-coord1-geometry=cylinder",
                           "pull-coord1-groups=1 2",
                           "pull-coord1-dim=N N Y",
                           "pull-coord1-vec=0 0 1",
                           "pull-coord1-k=1000"};
    overrides.insert(overrides.end(), more.begin(), more.end());
    deck::Deck deck = load_moving("methanol", overrides);
    deck.settings.electric_field[0].amplitude = 0.1;
    return deck;
}

std::vector<Launch> launches_of(const gpu::Plan& plan) {
    std::vector<Launch> launches;
    for (const gpu::Plan::Node& node : plan.nodes()) {
        if (const auto* launch = std::get_if<Launch>(&node.work)) launches.push_back(*launch);
    }
    return launches;
}

/// Not for a CPU's own kernels, of which none is joinable.
class JointSteps : public DeviceTest {};
ON_DEVICES(JointSteps, Target::cpu_teams, Target::cpu_subgroups, Target::opencl_gpu, Target::cuda);

TEST_P(JointSteps, NoTwoJoinableProgramsDefineTheSameName) {
    const deck::Deck deck = methanol_with_everything();
    engine::DeviceSimulation simulation(device(), deck.system, deck.settings, deck.state, {});
    gpu::Plan plan;
    simulation.context().stages().add_forces(plan, forces_and_energies, 0);
    std::map<std::string, Launch> by_program;
    for (const Launch& launch : launches_of(plan)) {
        if (launch.kernel->joinable_from)
            by_program.emplace(launch.kernel->joinable_from->name, launch);
    }
    std::vector<Launch> parts;
    for (const auto& [name, launch] : by_program) parts.push_back(launch);
    EXPECT_EQ(parts.size(), 6U);
    const gpu::ProgramText joint = gpu::joint_program(parts);
    EXPECT_NO_THROW(device()
                        .compile_text(joint.name, joint.text, joint.constants)
                        ->kernel(gpu::joint_kernel_name));
}

class JointForces : public DeviceTest {};
ON_DEVICES(JointForces, Target::cpu_subgroups, Target::opencl_gpu, Target::cuda);

TEST_P(JointForces, AreThoseOfSeparateLaunches) {
    const Overrides slab = {"ewald-geometry=3dc",  "pbc=xy",           "nwall=2",
                            "wall-atomtype=CT CT", "wall-density=1 1", "wall-r-linpot=0.3",
                            "free-energy=no",      "couple-moltype="};
    for (const Overrides& more : {Overrides{}, slab, Overrides{"coulombtype=reaction-field"}}) {
        const deck::Deck deck = methanol_with_everything(more);
        engine::DeviceSimulation simulation(device(), deck.system, deck.settings, deck.state,
                                            {.tuning = {.lanes = 1}});
        const std::vector<Vec3> apart = simulation.forces();

        const engine::Stages& stages = simulation.context().stages();
        gpu::Plan plan;
        stages.add_forces(plan, forces_only, 0);
        const std::size_t launches = launches_of(plan).size();
        gpu::JointLaunches(device()).join(plan);
        EXPECT_LT(launches_of(plan).size(), launches);
        device().run(plan);
        const std::vector<Vec3> joined = collect_forces(stages.domain);
        for (int atom = 0; atom < size_of(apart); ++atom)
            ASSERT_LT(length(joined[atom] - apart[atom]), 0.01 + 1e-5 * length(apart[atom]))
                << atom;
    }
}

TEST(JointLaunches, LeaveSixInAStepOfOneLane) {
    SKIP_WITHOUT_CUDA_COMPILER();
    const deck::Deck deck = methanol_with_everything();
    const engine::RunSetup setup(deck.system, deck.settings, deck.state, {.tuning = {.lanes = 1}},
                                 {}, cuda_compiler()->info());
    const domain::Decomposition whole({1, 1, 1});
    const engine::Stages stages(*cuda_compiler(), setup, whole,
                                expected_capacities(setup, whole, deck.system.atom_count()),
                                deck.state, {});
    gpu::Plan plan;
    stages.add_step(plan, stages.motion.workload_of(1), 0);
    EXPECT_EQ(launches_of(plan).size(), 12U);
    gpu::JointLaunches(*cuda_compiler()).join(plan);
    std::vector<std::string> names;
    for (const Launch& launch : launches_of(plan)) names.push_back(launch.kernel->name);
    EXPECT_THAT(names, ::testing::ElementsAre("joint", "forward_rows", "convolve_columns",
                                              "backward_rows", "joint", "update"));
}

}  // namespace
}  // namespace tessera::testing
