// Tests that mesh_test.cpp starts under mpirun. They take any number of ranks above one.

#include <algorithm>

#include "../scene.h"
#include "domain/all_ranks.h"
#include "mpi/session.h"
#include "testing/devices.h"

namespace tessera::mesh {
namespace {

const mpi::Communicator& world() {
    return mpi::Session::world();
}

/// A scene in slices along one axis. The second rank's is empty, if there are more than two.
struct Slices {
    Scene scene;
    domain::Domain domain;
    Mesh mesh;
    std::vector<int> owners;

    Slices(gpu::Device& device, const Scene& of, int dedicated_ranks, bool deterministic = false)
        : scene(of),
          domain(device, scene.system, {scene.system.atom_count()}, deterministic, world()),
          mesh(domain, scene.system, scene.settings, dedicated_ranks),
          owners(scene.state.positions.size()),
          ranks_with_atoms_(world().size() - dedicated_ranks) {}

    void divide(int axis) {
        const Box& box = scene.state.box;
        for (std::size_t atom = 0; atom < owners.size(); ++atom) {
            const double share =
                box.wrapped(scene.state.positions[atom])[axis] / box.diagonal()[axis];
            const int slice = static_cast<int>(share * ranks_with_atoms_);
            owners[atom] = slice == 1 && ranks_with_atoms_ > 2 ? 0 : slice;
        }
        upload_own_atoms();
        sort(domain, mesh);
    }

    void upload_own_atoms() const {
        std::vector<AtomRecord> records = domain::make_records(scene.system, scene.state);
        std::erase_if(records, [&](const AtomRecord& record) {
            return owners[record.info.atom] != world().rank();
        });
        domain.write_box(scene.state.box);
        upload(domain, records);
    }

    void expect_agreement() const {
        const reference::Evaluation actual = evaluate(domain, mesh);
        EXPECT_EQ(domain.status.read_one().halt, RUNNING);
        if (world().is_root()) expect_same(actual, scene.expected());
    }

private:
    int ranks_with_atoms_;
};

class MeshOnRanks : public testing::DeviceTest {};
ON_EVERY_KIND_OF_GRID(MeshOnRanks);

TEST_P(MeshOnRanks, EveryModeFollowsChangingDomains) {
    for (const int dedicated_ranks : {0, 1, 2}) {
        if (dedicated_ranks >= world().size()) continue;
        Slices slices(device(), usual_scene(), dedicated_ranks);
        for (int axis = 0; axis < 3; ++axis) {
            slices.divide(axis);
            slices.scene.drift(0.2);
            slices.upload_own_atoms();
            slices.expect_agreement();
        }
        std::array<std::int64_t, 1> bytes = {
            static_cast<std::int64_t>(slices.mesh.traffic().bytes)};
        world().sum(bytes);
        const std::size_t grid_bytes = 40 * 42 * 45 * sizeof(float);
        const std::size_t atom_bytes = 2 * sizeof(float4) * slices.domain.atoms.owned_slots;
        if (dedicated_ranks == 1) {
            EXPECT_EQ(bytes[0], atom_bytes * (world().size() - 1));
        } else {
            EXPECT_GT(bytes[0], grid_bytes);
        }
    }
}

void expect_halt_for_an_atom_off_its_patch(gpu::Device& device, Scene scene) {
    for (Vec3& position : scene.state.positions) position = 0.02 * position + Vec3{0.5, 0.5, 0.5};
    Slices slices(device, scene, 0);
    slices.divide(2);
    slices.scene.state.positions[1].z += 2;
    slices.upload_own_atoms();

    gpu::Plan plan;
    const domain::CommonHalt common_halt(slices.domain);
    add_mesh_forces(plan, slices.mesh, forces_only, 3);
    common_halt.add_start(plan);
    common_halt.add_finish(plan, 3);
    device.run(plan);
    const Status status = slices.domain.status.read_one();
    EXPECT_EQ(status.halt, HALT_LIST_OVERFLOW);
    EXPECT_EQ(status.halt_offset, 3);

    slices.domain.status.write_one({});
    slices.domain.take_forces();
    slices.divide(2);
    slices.expect_agreement();
}

TEST_P(MeshOnRanks, AnAtomOffItsPatchHaltsEveryRankUntilASort) {
    expect_halt_for_an_atom_off_its_patch(device(), usual_scene());
}

class CompactMeshOnRanks : public testing::DeviceTest {};
ON_DEVICES(CompactMeshOnRanks, testing::Target::cpu, testing::Target::cpu_teams,
           testing::Target::opencl_gpu, testing::Target::cuda);

TEST_P(CompactMeshOnRanks, FollowsChangingDomainsInSixteenBits) {
    Slices slices(device(), compact_scene(), 0);
    for (int axis = 0; axis < 3; ++axis) {
        slices.divide(axis);
        slices.scene.drift(0.2);
        slices.upload_own_atoms();
        slices.expect_agreement();
    }
    EXPECT_EQ(slices.mesh.message_rounds(), 0);
    const double sixteen_bit_grid = 2 * slices.scene.settings.mesh.points();
    EXPECT_LT(slices.mesh.traffic().bytes, 1.11 * sixteen_bit_grid * (world().size() - 1));
}

// Its atoms are all in a few cells, whose charge no fixed 16-bit unit would hold.
TEST_P(CompactMeshOnRanks, AnAtomOffItsPatchHaltsEveryRankUntilASort) {
    expect_halt_for_an_atom_off_its_patch(device(), compact_scene());
}

class MeshOnRanksWithoutTeams : public testing::DeviceTest {};
ON_EVERY_BACKEND(MeshOnRanksWithoutTeams);

TEST_P(MeshOnRanksWithoutTeams, TwoFieldsOnFewerPlanesThanRanksRepeatExactly) {
    Scene scene({48, 4, 4}, 4, false);
    scene.state.box = {{15, 0, 0}, {2, 2.2, 0}, {-3, 1, 2}};  // the Nyquist waves matter
    scene.settings.van_der_waals.pme = true;
    for (const int dedicated_ranks : {0, 1}) {
        Slices slices(device(), scene, dedicated_ranks, true);
        slices.divide(0);
        slices.expect_agreement();

        const reference::Evaluation first = evaluate(slices.domain, slices.mesh);
        slices.divide(0);
        EXPECT_EQ(evaluate(slices.domain, slices.mesh).forces, first.forces);
    }
}

}  // namespace
}  // namespace tessera::mesh

int main(int count, char** arguments) {
    const tessera::mpi::Session session;
    ::testing::InitGoogleTest(&count, arguments);
    return RUN_ALL_TESTS();
}
