#include "engine/device_simulation.h"

#include "check/comparison.h"
#include "domain/transfer.h"
#include "engine/droplet.h"
#include "model/compact_mesh.h"
#include "model/pair_potential.h"
#include "model/units.h"
#include "reference/simulation.h"
#include "search/scenarios.h"
#include "testing/decks.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

using engine::DeviceSimulation;

/// Which pairs within the cut-off the inner list has, as a matrix by atom.
std::vector<bool> listed_pairs(const engine::Stages& stages, double cutoff) {
    const domain::Domain& domain = stages.domain;
    const std::vector<float4> positions = domain.atoms.positions.read();
    const std::vector<AtomInfo> atom_info = domain.atoms.atom_info.read();
    const std::vector<uint> entries = stages.list.entries().read();
    const std::vector<RowSizes> sizes = stages.list.sizes().read();
    const DeviceBox box = domain.box.read_one();
    const auto atoms = static_cast<std::size_t>(domain.system_atoms);
    std::vector<bool> listed(atoms * atoms);
    for (int slot = 0; slot < domain.atoms.owned_slots; ++slot) {
        const RowSizes row = sizes[slot / CLUSTER_SIZE];
        for (int at = 0; at < row.masked + row.lennard_jones + row.charge_only; ++at) {
            const uint entry = entries[slot / CLUSTER_SIZE * stages.list.capacity().entries + at];
            const Vec3 partner = to_vec3(positions[entry & ENTRY_SLOT_MASK]) +
                                 to_vec3(box.image_shifts[entry >> ENTRY_SLOT_BITS]);
            if (length(partner - to_vec3(positions[slot])) > 1.0001 * cutoff) continue;
            const auto [low, high] =
                std::minmax(atom_info[slot].atom, atom_info[entry & ENTRY_SLOT_MASK].atom);
            listed[low * atoms + high] = true;
        }
    }
    return listed;
}

struct Missed {
    int pairs = 0;
    double energy = 0;    // of magnitudes
    double pressure = 0;  // with signs, as it acts on the box
};

Missed missed_by_brute_force(const engine::Stages& stages, const Fluid& water) {
    const NonbondedConstants constants(water.settings);
    const std::vector<bool> listed = listed_pairs(stages, constants.lj_cutoff);
    const std::vector<Vec3> positions = collect(stages.domain, stages.domain.atoms.positions);
    const std::vector<Atom>& atoms = water.system.molecule_types[0].atoms;
    const Box& box = water.state.box;
    Missed missed;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        for (std::size_t j = i + 1; j < positions.size(); ++j) {
            if (listed[i * positions.size() + j]) continue;
            const double r2 = square(length(box.nearest_image(positions[j] - positions[i])));
            if (r2 >= square(constants.lj_cutoff)) continue;
            const Atom &first = atoms[i % 3], &second = atoms[j % 3];
            const double charges = first.charge * second.charge;
            const PairValue coulomb = coulomb_potential(constants, r2);
            const PairValue lj = lennard_jones_potential(
                constants, water.system.lennard_jones(first.type, second.type), r2);
            ++missed.pairs;
            missed.energy += std::abs(charges * coulomb.energy + lj.energy);
            missed.pressure += (charges * coulomb.force + lj.force) * r2 / (3 * box.volume()) *
                               units::bar_per_energy_density;
        }
    }
    return missed;
}

class Engine : public DeviceTest {
protected:
    static DeviceSimulation simulate(const System& system, const Settings& settings,
                                     const State& state, bool deterministic = false) {
        return {device(), system, settings, state, {.deterministic = deterministic}};
    }

    static void expect_as_reference(Simulation& simulation, const System& system,
                                    const Settings& settings, const State& state, int steps) {
        const check::Comparison comparison = check::compare(
            settings, {check::try_out(simulation, settings, steps),
                       check::try_out(*reference::make_simulation(system, settings, state),
                                      settings, steps)});
        EXPECT_EQ(comparison.disagreements, 0) << comparison.table;
    }
};
ON_EVERY_BACKEND(Engine);

TEST_P(Engine, MissedPairsStayWithinTheContractAtEveryAge) {
    int missed_anywhere = 0;
    for (auto& [name, water] : list_scenarios()) {
        SCOPED_TRACE(name);
        water.settings.mesh.grid = {25, 25,
                                    25};  // one set of kernels for all; the lists do not mind
        water.settings.thermostat = {
            .method = Thermostat::v_rescale, .interval = 1, .baths = {{300, 0.005}}};
        DeviceSimulation simulation = simulate(water.system, water.settings, water.state);
        const search::ListSchedule schedule = simulation.setup().schedule;
        ASSERT_GT(schedule.prune_interval, 1);
        simulation.constrain_start();
        simulation.advance(schedule.search_interval);

        const double allowed_energy = water.settings.pair_list.drift_tolerance *
                                      water.system.atom_count() * schedule.prune_interval *
                                      water.settings.time_step;
        for (int age = 0; age < schedule.search_interval; ++age) {
            simulation.forces();  // searches and prunes as this step will
            const Missed missed = missed_by_brute_force(simulation.context().stages(), water);
            EXPECT_TRUE(age > 0 || missed.pairs == 0);
            EXPECT_LT(missed.energy, allowed_energy) << "at age " << age;
            EXPECT_LT(std::abs(missed.pressure), 0.5) << "at age " << age;
            missed_anywhere += missed.pairs;
            simulation.advance(1);
        }
    }
    EXPECT_GT(missed_anywhere, 0) << "the buffers are so wide that this test shows nothing";
}

TEST_P(Engine, RedoesTheStepsAfterAnOverflow) {
    Fluid gas = make_water(Box::rectangular(9, 9, 9), 1.1);
    gas.settings.mesh.grid = {25, 25, 25};
    gas.settings.pair_list = {.drift_tolerance = -1, .radius = 1.2, .interval = 5};
    for (int atom = 0; atom < gas.system.atom_count(); ++atom) {
        gas.state.velocities[atom] = 8 * (Vec3{4, 4, 4} - gas.state.positions[atom - atom % 3]);
    }
    DeviceSimulation simulation = simulate(gas.system, gas.settings, gas.state);
    const int capacity = simulation.context().stages().list.capacity().entries;
    expect_as_reference(simulation, gas.system, gas.settings, gas.state, 40);
    EXPECT_GT(simulation.context().stages().list.capacity().entries, capacity);
}

TEST_P(Engine, FollowsTheReferenceForASolvatedPeptide) {
    const deck::Deck deck = load_moving("peptide", {"tcoupl=no"});
    DeviceSimulation simulation = simulate(deck.system, deck.settings, deck.state);
    expect_as_reference(simulation, deck.system, deck.settings, deck.state, 20);
}

TEST_P(Engine, TheUpdateCarriesTheSitesOfWaterAcrossTheBox) {
    Fluid water = with_fourth_points(make_water(Box::rectangular(2.5, 2.5, 2.5)));
    water.settings.time_step = 0.0005;
    for (int atom = 0; atom < water.system.atom_count(); ++atom)
        water.state.positions[atom] = water.state.box.wrapped(water.state.positions[atom]);
    DeviceSimulation simulation = simulate(water.system, water.settings, water.state);
    EXPECT_TRUE(simulation.context().stages().motion.carries_sites());
    expect_as_reference(simulation, water.system, water.settings, water.state, 20);

    water.system.molecule_types[0].sites[0].parameters = {0.7, 0.1, 0.2};
    EXPECT_FALSE(simulate(water.system, water.settings, water.state)
                     .context()
                     .stages()
                     .motion.carries_sites());
}

TEST_P(Engine, FollowsTheReferenceWithTheNarrowWindow) {
    deck::Deck deck = load_moving("peptide", {"tcoupl=no"});
    deck.settings.mesh =
        compact_mesh(deck.system, deck.settings, deck.state.box, CompactWindow::narrow).value();
    DeviceSimulation simulation = simulate(deck.system, deck.settings, deck.state);
    expect_as_reference(simulation, deck.system, deck.settings, deck.state, 20);
}

// Small enough for Oclgrind, which checks every access of every kernel in a step.
TEST_P(Engine, FollowsTheReferenceForATinyDroplet) {
    const deck::Deck deck = peptide_droplet(
        0.6, {"rlist=1", "nstlist=2", "fourier-nx=15", "fourier-ny=15", "fourier-nz=15"});
    DeviceSimulation simulation = simulate(deck.system, deck.settings, deck.state);
    expect_as_reference(simulation, deck.system, deck.settings, deck.state, 3);
}

TEST_P(Engine, VirialMatchesAFiniteStrain) {
    // Without constraints in play the potential is a function of the strain alone. The switch keeps
    // pairs that cross the cut-off from adding steps to it.
    const deck::Deck deck =
        load_moving("peptide", {"DispCorr=no", "vdw-modifier=force-switch", "rvdw-switch=0.7"});
    const auto strained = [&](int axis, double strain) {
        State state = deck.state;
        for (Vec3* vector : {&state.box.a, &state.box.b, &state.box.c})
            (*vector)[axis] *= 1 + strain;
        for (Vec3& position : state.positions) position[axis] *= 1 + strain;
        return reference::make_simulation(deck.system, deck.settings, state)
            ->potential()
            .energies.potential();
    };
    const Matrix3 virial = simulate(deck.system, deck.settings, deck.state).potential().virial;
    for (int axis = 0; axis < 3; ++axis) {
        constexpr double strain = 1e-6;
        const double expected =
            0.5 * (strained(axis, strain) - strained(axis, -strain)) / (2 * strain);
        EXPECT_NEAR(virial[axis][axis], expected, 0.5 + 5e-5 * std::abs(expected));
    }
}

TEST_P(Engine, DeterministicRestartRepeatsTheRun) {
    const deck::Deck deck = load_moving("peptide", short_lists);
    DeviceSimulation whole = simulate(deck.system, deck.settings, deck.state, true);
    whole.constrain_start();
    whole.advance(whole.restart_interval());
    DeviceSimulation restarted = simulate(deck.system, deck.settings, whole.state(), true);
    whole.advance(25);
    restarted.advance(7);
    restarted.forces();
    restarted.advance(18);
    EXPECT_TRUE(whole.state().positions == restarted.state().positions);
    EXPECT_TRUE(whole.state().velocities == restarted.state().velocities);
}

class EngineOnCpu : public Engine {};
ON_DEVICES(EngineOnCpu, Target::cpu);

// So a run can be repeated with finer output, to see what happened in it.
TEST_P(EngineOnCpu, MeasuringAStepLeavesADeterministicRunAsItIs) {
    const deck::Deck deck = load_moving("peptide", short_lists);
    DeviceSimulation plain = simulate(deck.system, deck.settings, deck.state, true);
    DeviceSimulation measured = simulate(deck.system, deck.settings, deck.state, true);
    plain.constrain_start();
    measured.constrain_start();
    plain.advance(6);
    for (int step = 0; step < 6; ++step) measured.advance_measured();
    EXPECT_TRUE(plain.state().velocities == measured.state().velocities);
}

TEST_P(Engine, ReportsABlowUpWithTheLastGoodFrame) {
    deck::Deck deck = load_moving("peptide", {"tcoupl=no"});
    deck.state.positions[300] = deck.state.positions[600] + Vec3{1e-4, 0, 0};
    deck.state.positions[301] = deck.state.positions[601] + Vec3{1e-4, 0, 0};
    try {
        simulate(deck.system, deck.settings, deck.state).advance(500);
        FAIL() << "the run went on";
    } catch (const BlowUp& blow_up) {
        EXPECT_EQ(blow_up.step, 0);
        EXPECT_EQ(blow_up.last_good.step, 0);
        EXPECT_LT(length(deck.state.box.nearest_image(blow_up.last_good.positions[9] -
                                                      deck.state.positions[9])),
                  1e-5);
    }
}

TEST(Backends, CudaAgreesWithOpenCl) {
    if (device_for(Target::cuda) == nullptr) GTEST_SKIP() << "needs a CUDA device";
    gpu::Device* const opencl =
        device_for(device_for(Target::opencl_gpu) != nullptr ? Target::opencl_gpu : Target::cpu);
    if (opencl == nullptr) GTEST_SKIP() << "needs an OpenCL device";
    const deck::Deck deck = load_moving("peptide", {"tcoupl=no"});
    const auto trial = [&](gpu::Device& device) {
        DeviceSimulation simulation(device, deck.system, deck.settings, deck.state, {});
        return check::try_out(simulation, deck.settings, 20);
    };
    const check::Comparison comparison =
        check::compare(deck.settings, {trial(*device_for(Target::cuda)), trial(*opencl)});
    EXPECT_EQ(comparison.disagreements, 0) << comparison.table;
}

TEST(Backends, CudaCompilesTheKernelsOfSeveralRanks) {
    SKIP_WITHOUT_CUDA_COMPILER();
    const deck::Deck deck = load_moving("peptide");
    for (const bool deterministic : {false, true}) {
        const domain::Domain domain(*cuda_compiler(), deck.system, {8, 8}, deterministic);
        const domain::Migration migration(domain, deck.system);
        const domain::HaloChoice choice(domain, domain::BondedReach(deck.system, deck.settings), 8);
        gpu::Plan plan;
        choice.add_drop(plan);
        EXPECT_EQ(plan.nodes().size(), 1u);
    }
}

TEST(Backends, CudaCompilesAWholeStep) {
    SKIP_WITHOUT_CUDA_COMPILER();
    const deck::Deck deck = load_moving("peptide");
    for (const bool deterministic : {false, true}) {
        const engine::RunSetup setup(deck.system, deck.settings, deck.state,
                                     {.deterministic = deterministic}, {}, cuda_compiler()->info());
        const domain::Decomposition whole({1, 1, 1});
        const engine::Stages stages(*cuda_compiler(), setup, whole,
                                    expected_capacities(setup, whole, deck.system.atom_count()),
                                    deck.state, {});
        gpu::Plan plain, measured;
        stages.add_step(plain, stages.motion.workload_of(1), 0);
        stages.add_step(measured, stages.motion.workload_of(0, true), 0);
        const auto is_launch = [](const gpu::Plan::Node& node) {
            return std::holds_alternative<gpu::Plan::Launch>(node.work);
        };
        EXPECT_EQ(std::ranges::count_if(plain.nodes(), is_launch), 8);
        EXPECT_GT(measured.nodes().size(), plain.nodes().size());
    }
}

}  // namespace
}  // namespace tessera::testing
