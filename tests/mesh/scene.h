#pragma once

#include <gtest/gtest.h>

#include <random>

#include "domain/transfer.h"
#include "mesh/mesh.h"
#include "model/nonbonded.h"
#include "reference/ewald_mesh.h"

namespace tessera::mesh {

/// Random atoms of two types, a third of them without charge and half without dispersion.
struct Scene {
    System system;
    Settings settings;
    State state;
    std::mt19937 random{7};

    Scene(const Extent& grid, int order, bool is_triclinic, int atoms = 600) {
        constexpr double spacing = 0.11;
        const Vec3 side = spacing * Vec3{1.0 * grid[0], 1.0 * grid[1], 1.0 * grid[2]};
        const double lean = is_triclinic ? 0.3 * std::min({side.x, side.y, side.z}) : 0;
        state.box = {{side.x, 0, 0}, {lean, side.y, 0}, {-lean, 0.7 * lean, side.z}};
        settings.coulomb.method = Electrostatics::pme;
        settings.mesh = {grid, order};

        system.lennard_jones = {2, {{2.6e-3, 2.6e-6}, {}, {}, {}}};
        system.molecule_types.resize(1);
        system.blocks = {{0, 1}};
        for (int atom = 0; atom < atoms; ++atom) {
            const double charge = atom % 3 == 0 ? 0 : random_vector().x;
            system.molecule_types[0].atoms.push_back(
                {.type = atom % 2, .charge = charge, .mass = 1});
            state.positions.push_back(state.box.cartesian(1.5 * random_vector()));
        }
    }

    /// Each component from -1 to 1.
    Vec3 random_vector() {
        std::uniform_real_distribution<double> uniform(-1, 1);
        return {uniform(random), uniform(random), uniform(random)};
    }

    void drift(double most) {
        for (Vec3& position : state.positions) position += most * random_vector();
    }

    reference::Evaluation expected() const {
        const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
        std::vector<double> charges, dispersions;
        system.for_each_atom([&](const Atom& atom, int) {
            charges.push_back(atom.charge);
            dispersions.push_back(by_type[atom.type]);
        });
        reference::Evaluation result{{}, std::vector<Vec3>(charges.size())};
        if (settings.coulomb.method == Electrostatics::pme) {
            reference::EwaldMesh(energy_term::coulomb_reciprocal, settings, charges)
                .add_to(result, state);
        }
        if (settings.van_der_waals.pme) {
            reference::EwaldMesh(energy_term::lj_reciprocal, settings, dispersions)
                .add_to(result, state);
        }
        return result;
    }
};

/// Most tests share it, since each grid is a new program.
inline Scene usual_scene() {
    return {{40, 42, 45}, 4, true};
}

inline Scene compact_scene() {
    Scene scene = usual_scene();
    scene.settings.mesh = {{20, 21, 24}, 5, 12.25, 12};
    return scene;
}

inline void sort(const domain::Domain& domain, const Mesh& mesh) {
    gpu::Plan plan;
    mesh.add_after_sort(plan);
    domain.device.run(plan);
}

inline void add_mesh_forces(gpu::Plan& plan, const Mesh& mesh, const StepWorkload& workload,
                            int step_offset = 0) {
    mesh.add_start(plan, workload, step_offset);
    mesh.add_finish(plan, workload, step_offset);
}

/// The forces are on the first rank only.
inline reference::Evaluation evaluate(const domain::Domain& domain, const Mesh& mesh,
                                      const StepWorkload& workload = forces_and_energies) {
    gpu::Plan plan;
    add_mesh_forces(plan, mesh, workload);
    domain.device.run(plan);
    return {domain.potential_sums.take_potential(domain.ranks), domain::collect_forces(domain)};
}

inline void expect_same_forces(const reference::Evaluation& actual,
                               const reference::Evaluation& expected) {
    ASSERT_EQ(actual.forces.size(), expected.forces.size());
    double error = 0, size = 0;
    for (std::size_t atom = 0; atom < actual.forces.size(); ++atom) {
        const Vec3 difference = actual.forces[atom] - expected.forces[atom];
        error += dot(difference, difference);
        size += dot(expected.forces[atom], expected.forces[atom]);
    }
    EXPECT_LT(std::sqrt(error / size), 5e-5);
}

inline void expect_same_virial(const Potential& actual, const Potential& expected) {
    const double tolerance = 2e-5 * std::abs(expected.energies.potential());
    for (int row = 0; row < 3; ++row) {
        EXPECT_LT(length(actual.virial[row] - expected.virial[row]), tolerance) << "row " << row;
    }
}

inline void expect_same(const reference::Evaluation& actual,
                        const reference::Evaluation& expected) {
    expect_same_forces(actual, expected);
    expect_same_virial(actual.potential, expected.potential);
    for (const EnergyTerm term : {energy_term::coulomb_reciprocal, energy_term::lj_reciprocal}) {
        const double energy = expected.potential.energies[term];
        EXPECT_NEAR(actual.potential.energies[term], energy, 2e-5 * std::abs(energy));
    }
}

}  // namespace tessera::mesh
