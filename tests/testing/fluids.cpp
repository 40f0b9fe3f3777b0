#include "testing/fluids.h"

#include <random>
#include <utility>

#include "model/thermodynamics.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

constexpr double oh_length = 0.1, hh_length = 0.1633;

MoleculeType water_molecule() {
    MoleculeType water;
    water.name = "SOL";
    water.atoms = {{"OW", "SOL", 1, 0, -0.8476, 15.9994},
                   {"HW1", "SOL", 1, 1, 0.4238, 1.008},
                   {"HW2", "SOL", 1, 1, 0.4238, 1.008}};
    water.settles = {{0, oh_length, hh_length}};
    water.exclusions = {{1, 2}, {0, 2}, {0, 1}};
    return water;
}

Settings water_settings(const Box& box) {
    Settings settings;
    settings.time_step = 0.002;
    settings.coulomb.method = Electrostatics::pme;
    settings.coulomb.cutoff = settings.van_der_waals.cutoff = 0.9;
    for (int axis = 0; axis < 3; ++axis)
        settings.mesh.grid[axis] = round_up(static_cast<int>(box.diagonal()[axis] / 0.12), 8);
    return settings;
}

}  // namespace

Fluid make_water(const Box& box, double spacing, const Shape& shape) {
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    const auto direction = [&] {
        const Vec3 v = {normal(random), normal(random), normal(random)};
        return v / length(v);
    };

    Fluid fluid;
    fluid.state.box = box;
    const Vec3 edges = box.diagonal();
    const Vec3 sites = {std::floor(edges.x / spacing), std::floor(edges.y / spacing),
                        std::floor(edges.z / spacing)};
    for (int site = 0; site < sites.x * sites.y * sites.z; ++site) {
        const Vec3 at = {std::fmod(site, sites.x), std::fmod(std::floor(site / sites.x), sites.y),
                         std::floor(site / (sites.x * sites.y))};
        const Vec3 oxygen = Vec3{at.x / sites.x, at.y / sites.y, at.z / sites.z} * edges +
                            0.04 * spacing * direction();
        if (shape && !shape(oxygen)) continue;
        const Vec3 forward = direction(), across = cross(forward, direction());
        const Vec3 middle = oxygen + std::sqrt(square(oh_length) - square(hh_length / 2)) * forward;
        const Vec3 arm = hh_length / 2 / length(across) * across;
        fluid.state.positions.insert(fluid.state.positions.end(),
                                     {oxygen, middle + arm, middle - arm});
    }

    fluid.system.molecule_types = {water_molecule()};
    fluid.system.blocks = {{0, size_of(fluid.state.positions) / 3}};
    fluid.system.lennard_jones = {2, {{2.617e-3, 2.634e-6}, {}, {}, {}}};
    fluid.settings = water_settings(box);
    generate_velocities(fluid.system, 300, 1, fluid.state);
    return fluid;
}

Fluid with_fourth_points(Fluid water) {
    constexpr double weight = 0.128;
    MoleculeType& molecule = water.system.molecule_types[0];
    molecule.atoms.push_back({"MW", "SOL", 1, 1, std::exchange(molecule.atoms[0].charge, 0), 0});
    molecule.sites = {{SiteKind::weighted, 3, {0, 1, 2}, {1 - 2 * weight, weight, weight}}};
    molecule.exclusions = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    const std::vector<Vec3> three_points = std::exchange(water.state.positions, {});
    for (auto atom = three_points.begin(); atom != three_points.end(); atom += 3) {
        water.state.positions.insert(water.state.positions.end(), atom, atom + 3);
        water.state.positions.push_back(atom[0] + weight * (atom[1] + atom[2] - 2 * atom[0]));
    }
    generate_velocities(water.system, 300, 1, water.state);
    return water;
}

}  // namespace tessera::testing
