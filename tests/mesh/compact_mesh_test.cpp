#include "model/compact_mesh.h"

#include <gtest/gtest.h>

#include <numeric>

#include "model/mesh_window.h"
#include "model/prolate.h"
#include "reference/simulation.h"
#include "scene.h"
#include "support/errors.h"
#include "testing/fluids.h"

namespace tessera::mesh {
namespace {

TEST(Prolate, IsItsOwnCosineTransform) {
    constexpr int samples = 4000;
    for (const double bandwidth : {6.0, 12.25, 20.0}) {
        const Prolate psi(bandwidth);
        for (const double x : {0.3, 0.9, psi.first_zero()}) {
            double transform = 0;
            for (int sample = 0; sample < samples; ++sample) {
                const double t = (sample + 0.5) / samples;
                transform += psi(t) * std::cos(bandwidth * x * t) / samples;
            }
            EXPECT_NEAR(transform / psi.moment(0), psi(x), 1e-8) << bandwidth << " at " << x;
        }
    }
}

TEST(ProlateWindow, KeepsTheChargeAndDoesNotJumpBetweenCells) {
    const MeshWindow window(5, 12);
    std::array<double, 5> leaving{}, entering{}, inside{}, slopes{};
    window.weights_at(1, leaving.data(), slopes.data());
    window.weights_at(0, entering.data(), slopes.data());
    EXPECT_NEAR(leaving.front(), 0, 1e-12);
    EXPECT_NEAR(entering.back(), 0, 1e-12);
    for (int point = 0; point < 4; ++point) EXPECT_NEAR(leaving[point + 1], entering[point], 1e-12);
    window.weights_at(0.37, inside.data(), slopes.data());
    EXPECT_NEAR(std::reduce(inside.begin(), inside.end()), 1, 1e-12);
}

/// Water off its lattice, whose oxygens have lost some charge.
testing::Fluid charged_water(const Box& box) {
    testing::Fluid water = testing::make_water(box, 0.36);
    water.system.molecule_types[0].atoms[0].charge += 0.05;
    water.settings.coulomb.modifier = Modifier::none;
    std::mt19937 random(3);
    std::uniform_real_distribution<double> uniform(-0.08, 0.08);
    for (std::size_t oxygen = 0; oxygen < water.state.positions.size(); oxygen += 3) {
        const Vec3 shift = {uniform(random), uniform(random), uniform(random)};
        for (int atom = 0; atom < 3; ++atom) water.state.positions[oxygen + atom] += shift;
    }
    return water;
}

reference::Evaluation evaluate_with(const testing::Fluid& fluid, const MeshSettings& mesh) {
    Settings settings = fluid.settings;
    settings.mesh = mesh;
    const auto simulation = reference::make_simulation(fluid.system, settings, fluid.state);
    return {simulation->potential(), simulation->forces()};
}

double squared_error(const reference::Evaluation& actual, const reference::Evaluation& exact) {
    double sum = 0;
    for (std::size_t atom = 0; atom < exact.forces.size(); ++atom)
        sum += square(length(actual.forces[atom] - exact.forces[atom]));
    return sum;
}

TEST(CompactMesh, IsAsNearAConvergedSumAsTheDecks) {
    for (const Box& box : {Box::rectangular(2.2, 2.5, 2.9),
                           Box{{2.8, 0, 0}, {0.93, 2.64, 0}, {-0.93, 1.32, 2.29}}}) {
        testing::Fluid water = charged_water(box);
        water.settings.mesh.grid = {24, 24, 24};
        testing::Fluid converged = water;
        converged.settings.coulomb.ewald_tolerance = 1e-8;
        const reference::Evaluation exact = evaluate_with(converged, {{48, 48, 48}, 8});
        const double of_deck = squared_error(evaluate_with(water, water.settings.mesh), exact);

        for (const MeshSettings& mesh :
             {compact_mesh(water.system, water.settings, box).value(),
              compact_mesh(water.system, water.settings, box, CompactWindow::narrow).value()}) {
            SCOPED_TRACE(mesh.order);
            EXPECT_LT(mesh.points() * (mesh.order == 5 ? 5 : 1.4), water.settings.mesh.points());
            const reference::Evaluation actual = evaluate_with(water, mesh);
            EXPECT_LT(squared_error(actual, exact), of_deck);
            EXPECT_NEAR(actual.potential.energies.potential(), exact.potential.energies.potential(),
                        2);
            for (int row = 0; row < 3; ++row)
                EXPECT_LT(length(actual.potential.virial[row] - exact.potential.virial[row]), 5);
        }
    }
}

TEST(CompactMesh, HasTheVirialOfItsEnergy) {
    constexpr double strain = 1e-5;
    const Scene scene = compact_scene();
    const auto energy_at = [&](int row, int column, double amount) {
        Scene strained = scene;
        Box& box = strained.state.box;
        for (Vec3* vector : {&box.a, &box.b, &box.c}) (*vector)[row] += amount * (*vector)[column];
        for (Vec3& position : strained.state.positions) position[row] += amount * position[column];
        return strained.expected().potential.energies.potential();
    };
    const Matrix3 virial = scene.expected().potential.virial;
    for (const auto& [row, column] : {std::pair(0, 0), {2, 2}, {0, 1}, {1, 2}}) {
        const double slope =
            (energy_at(row, column, strain) - energy_at(row, column, -strain)) / (2 * strain);
        EXPECT_NEAR(virial[row][column], 0.5 * slope, 1e-6 * std::abs(virial[0][0]));
    }
}

TEST(CompactMesh, IsRefusedWithItsReason) {
    const auto refusal = [](const auto& change) -> std::string {
        testing::Fluid water = testing::make_water(Box::rectangular(2, 2, 2));
        change(water.settings);
        try {
            required_compact_mesh(water.system, water.settings, water.state.box);
        } catch (const InputError& error) {
            return error.what();
        }
        return "";
    };
    EXPECT_EQ(refusal([](Settings&) {}), "");
    EXPECT_TRUE(refusal([](Settings& deck) { deck.van_der_waals.pme = true; }).ends_with("LJ-PME"));
    EXPECT_TRUE(refusal([](Settings& deck) { deck.free_energy.is_on = true; }).ends_with("energy"));
    EXPECT_TRUE(refusal([](Settings& deck) {
                    deck.mesh = {{80, 80, 80}, 6};
                }).ends_with("as accurate as the deck's"));
}

}  // namespace
}  // namespace tessera::mesh
