#include <algorithm>
#include <limits>
#include <numeric>

#include "mesh/interpolation.h"
#include "scene.h"
#include "support/errors.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::mesh {
namespace {

using testing::Target;

/// A scene on one rank, sorted, with padding in the last slots.
struct Stage {
    domain::Domain domain;
    Mesh mesh;

    Stage(gpu::Device& device, const Scene& scene, bool deterministic = false)
        : domain(device, scene.system, {scene.system.atom_count() + 20}, deterministic),
          mesh(domain, scene.system, scene.settings) {
        upload(domain, scene.system, scene.state);
        sort(domain, mesh);
    }
};

void expect_agreement(gpu::Device& device, Scene scene) {
    const Stage stage(device, scene);
    scene.drift(0.2);
    upload(stage.domain, scene.system, scene.state);
    expect_same(evaluate(stage.domain, stage.mesh), scene.expected());
}

class MeshStage : public testing::DeviceTest {};
ON_EVERY_DEVICE(MeshStage);

TEST_P(MeshStage, EachOutputMatchesTheReference) {
    const Scene scene = usual_scene();
    const Stage stage(device(), scene);
    const reference::Evaluation expected = scene.expected();
    expect_same(evaluate(stage.domain, stage.mesh), expected);

    const reference::Evaluation with_virial =
        evaluate(stage.domain, stage.mesh, StepWorkload{.virial = true});
    expect_same_forces(with_virial, expected);
    expect_same_virial(with_virial.potential, expected.potential);
    EXPECT_EQ(with_virial.potential.energies.potential(), 0);

    const reference::Evaluation bare = evaluate(stage.domain, stage.mesh, forces_only);
    expect_same_forces(bare, expected);
    EXPECT_EQ(bare.potential.virial, Matrix3{});
}

TEST_P(MeshStage, FollowsAtomsAndBoxWithoutASort) {
    Scene scene = usual_scene();
    const Stage stage(device(), scene);
    for (const double drift : {0.1, 0.3, 5.0}) {
        scene.drift(drift);
        scene.state.box.a.x *= 1.02;
        scene.state.box.c.y *= 0.9;
        upload(stage.domain, scene.system, scene.state);
        expect_same(evaluate(stage.domain, stage.mesh), scene.expected());
    }
}

TEST_P(MeshStage, RecoversFromWildPositions) {
    const Scene scene = usual_scene();
    const Stage stage(device(), scene);
    State wild = scene.state;
    wild.positions[1] = {std::numeric_limits<double>::quiet_NaN(), 1e30, -1e-30};
    wild.positions[2] = {-3e9, 0, std::numeric_limits<double>::infinity()};
    upload(stage.domain, scene.system, wild);
    sort(stage.domain, stage.mesh);
    evaluate(stage.domain, stage.mesh);

    upload(stage.domain, scene.system, scene.state);
    expect_same(evaluate(stage.domain, stage.mesh), scene.expected());
}

TEST_P(MeshStage, DispersionOnAnOddGridWithALargePrime) {
    Scene scene({15, 37, 9}, 5, false);
    scene.settings.coulomb.method = Electrostatics::cutoff;
    scene.settings.van_der_waals.pme = true;
    expect_agreement(device(), scene);
}

/// In a box this large for its grid, the highest frequencies carry weight.
Scene coarsened(Scene scene) {
    scene.state.box = {{15, 0, 0}, {5, 16, 0}, {-6, 7, 14}};
    for (Vec3& position : scene.state.positions) position = 10 * scene.random_vector();
    return scene;
}

TEST_P(MeshStage, NyquistWavesOfASkewedBoxAreTheReferences) {
    expect_agreement(device(), coarsened(usual_scene()));
}

class EvenGrid : public testing::DeviceTest {};
ON_EVERY_BACKEND(EvenGrid);

TEST_P(EvenGrid, NyquistWavesAlongEveryAxisAreTheReferences) {
    Scene scene({48, 4, 4}, 4, true);
    scene.settings.van_der_waals.pme = true;
    scene.state.box = {{15, 0, 0}, {2, 2.2, 0}, {-3, 1, 2}};
    expect_agreement(device(), scene);
}

TEST_P(MeshStage, DeterministicResultsDoNotDependOnTheLastSort) {
    Scene scene = usual_scene();
    scene.settings.mesh.order = 6;
    const Stage stage(device(), scene, true);
    scene.drift(0.3);
    upload(stage.domain, scene.system, scene.state);
    const reference::Evaluation before = evaluate(stage.domain, stage.mesh);
    expect_same(before, scene.expected());

    sort(stage.domain, stage.mesh);
    const reference::Evaluation after = evaluate(stage.domain, stage.mesh);
    EXPECT_EQ(after.forces, before.forces);
    EXPECT_EQ(after.potential.virial, before.potential.virial);
    EXPECT_EQ(after.potential.energies.values, before.potential.energies.values);
}

class FloatGrid : public testing::DeviceTest {};
ON_DEVICES(FloatGrid, Target::cpu_floats, Target::opencl_gpu, Target::cuda);

TEST_P(FloatGrid, HoldsTheChargeAsFloatsAndMatchesTheReference) {
    const gpu::Capabilities& has = device().capabilities();
    if (has.is_gpu && !has.float_atomics) GTEST_SKIP() << "this GPU takes the integer grid";
    ASSERT_TRUE(runs_gpu_shapes(has));
    const Scene scene = usual_scene();
    const Stage stage(device(), scene);
    const GridSource source = grid_sources_of(scene.system, scene.settings).front();
    const Interpolation interpolation(stage.domain, source, choose_shapes(source, has).brick);
    const gpu::Buffer<float> grid(device(), source.grid.plane_floats() * source.grid.points[2]);
    gpu::Plan plan;
    interpolation.add_sort(plan);
    interpolation.add_spread(plan, grid);
    device().run(plan);

    // An integer grid, read as floats, is denormals and NaNs.
    const std::vector<float> values = grid.read();
    const double charge = std::accumulate(source.strengths.begin(), source.strengths.end(), 0.0);
    ASSERT_GT(std::abs(charge), 1);
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0), charge, 1e-3);
    expect_agreement(device(), scene);
}

// Each grid is a new program, which takes seconds to build for a CPU in the GPU's shape.
class MeshSizes : public testing::DeviceTest {};
ON_DEVICES(MeshSizes, Target::opencl_gpu, Target::cuda);

TEST_P(MeshSizes, MatchTheReference) {
    for (const Extent& grid : std::vector<Extent>{
             {6, 6, 6}, {152, 44, 52}, {42, 120, 25}, {37, 27, 41}, {600, 16, 8}, {16, 640, 540}}) {
        SCOPED_TRACE(::testing::PrintToString(grid));
        expect_agreement(device(), {grid, 4, false});
    }
}

TEST_P(MeshSizes, CoulombAndDispersionTogether) {
    Scene scene({56, 56, 56}, 4, true, 20000);
    scene.settings.van_der_waals.pme = true;
    expect_agreement(device(), scene);
}

class MeshRanks : public testing::DeviceTest {};
ON_EVERY_KIND_OF_GRID(MeshRanks);

TEST_P(MeshRanks, TwoAndFiveMatchTheReference) {
    const std::string tests = testing::test_program("mesh_on_ranks") + " --gtest_filter='*/" +
                              testing::target_name({GetParam(), 0}) + "'";
    for (const int ranks : {2, 5}) {
        const testing::Outcome outcome = testing::run_command(testing::mpirun(ranks) + tests);
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        EXPECT_GE(outcome.count("[       OK ]"), 2) << outcome.output;
    }
}

TEST(MeshKernels, CompileForCuda) {
    SKIP_WITHOUT_CUDA_COMPILER();
    Scene scene = usual_scene();
    scene.settings.van_der_waals.pme = true;
    domain::Domain domain(*testing::cuda_compiler(), scene.system, {600}, false);
    gpu::Plan plan;
    add_mesh_forces(plan, Mesh(domain, scene.system, scene.settings), forces_and_energies);
    EXPECT_EQ(plan.nodes().size(), 2 * 5);

    const GridSource field = grid_sources_of(scene.system, scene.settings).front();
    gpu::Plan in_slabs;
    const domain::Domain exact(*testing::cuda_compiler(), scene.system, {600}, true);
    make_slab_pipeline(exact, field, choose_shapes(field, exact.device.capabilities()), 1)
        ->add_after_sort(in_slabs);
    EXPECT_FALSE(in_slabs.nodes().empty());
}

TEST(MeshShapes, FitEveryGridOnEveryGpu) {
    for (const std::size_t local_memory : {32 * 1024, 48 * 1024}) {
        const gpu::Capabilities device{
            .is_gpu = true, .max_group_size = 256, .local_memory = local_memory, .team_size = 64};
        for (int side = 6; side <= 1200; ++side) {
            const GridSource field{{{side, side, side}}, 4 + side % 3};
            const auto [transform, brick] = choose_shapes(field, device);
            for (const auto& [first, middle, last] : transform.radices) {
                ASSERT_EQ(first * middle * last, side);
            }
            ASSERT_LT(std::max({transform.row_tile_bytes(), transform.column_tile_bytes(),
                                brick.tile_bytes()}),
                      local_memory);
            ASSERT_LE(std::max({transform.row_threads, transform.column_threads, brick.threads}),
                      256);
        }
        EXPECT_THROW(choose_shapes({{{8, 8, 8192}}}, device), InputError);
    }
}

TEST(MeshShapes, FitADriverThatAddsUpTheTilesOfAProgram) {
    const gpu::Capabilities device{.is_gpu = true,
                                   .max_group_size = 256,
                                   .local_memory = 32 << 10,
                                   .team_size = 32,
                                   .pools_local_memory = true};
    for (int side = 8; side <= 256; side += 4) {
        const auto [transform, brick] = choose_shapes({{{side, side, side}}, 4 + side % 3}, device);
        EXPECT_LT(2 * (transform.row_tile_bytes() + transform.column_tile_bytes()), 32 << 10);
        EXPECT_LT(2 * brick.tile_bytes(), 31 << 10) << side;
    }
}

TEST(MeshFields, RefuseWhatTheKernelsCannotTake) {
    for (const MeshSettings& mesh :
         {MeshSettings{{20, 20, 20}, 7}, {{20, 3, 20}, 4}, {{2000, 2000, 2000}, 4}}) {
        Scene scene = usual_scene();
        scene.settings.mesh = mesh;
        EXPECT_THROW(grid_sources_of(scene.system, scene.settings), InputError);
    }
}

}  // namespace
}  // namespace tessera::mesh
