// A mesh sum has two errors. Truncation, at the cut-off or at the highest wave, goes with the step
// that the pairs' force has at the cut-off, and sets the splitting. Aliasing sets the grid. Each is
// held below the deck's on its own, since their shares depend on how the charges are arranged.

#include "model/compact_mesh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "model/aliasing.h"
#include "model/ewald.h"
#include "model/mesh_window.h"
#include "model/prolate.h"
#include "support/arithmetic.h"
#include "support/errors.h"

namespace tessera {
namespace {

// Shares of the deck's errors. They leave room for what the estimates omit, such as an atom's force
// on itself.
constexpr double allowed_jump = 0.8;
constexpr double allowed_aliasing = 0.85;

/// With less than the narrowest, water's pressure can be further off than with the deck's mesh,
/// although its forces are not.
constexpr double narrowest_bandwidth = 11, widest_bandwidth = 20, bandwidth_step = 0.25;

struct Axis {
    double length, skew;
};

std::array<Axis, 3> axes_of(const Box& box) {
    const auto axis = [&](Vec3 own, Vec3 second, Vec3 third) {
        return Axis{length(own), length(own) * length(cross(second, third)) / box.volume()};
    };
    return {axis(box.a, box.b, box.c), axis(box.b, box.c, box.a), axis(box.c, box.a, box.b)};
}

/// What each axis may add to the squared error, in the box stretched by some factor.
struct Allowance {
    double stretch;
    double limit = 0;
};

std::vector<Allowance> allowances_of(const Settings& deck, const std::array<Axis, 3>& axes,
                                     double water_share) {
    const double beta = coulomb_splitting(deck.coulomb.cutoff, deck.coulomb.ewald_tolerance);
    const AliasingEstimate estimate(
        MeshWindow(deck.mesh.order, 0),
        [&](double wave_number) { return std::exp(-square(0.5 * wave_number / beta)); }, 8 * beta,
        water_share);
    std::vector<Allowance> allowances = {{1}};
    if (deck.barostat.method != Barostat::none) allowances.push_back({compact_mesh_stretch});
    for (auto& [stretch, limit] : allowances) {
        for (int axis = 0; axis < 3; ++axis) {
            const double spacing = stretch * axes[axis].length / deck.mesh.grid[axis];
            limit += square(allowed_aliasing) * estimate(spacing, axes[axis].skew) / 3;
        }
    }
    return allowances;
}

std::optional<ProlateSplitting> matching_splitting(const CoulombSettings& coulomb) {
    const double beta_r = coulomb_splitting(1, coulomb.ewald_tolerance);
    const double jump_of_deck =
        std::erfc(beta_r) + 2 * std::numbers::inv_sqrtpi * beta_r * std::exp(-square(beta_r));
    for (int step = 0; narrowest_bandwidth + step * bandwidth_step <= widest_bandwidth; ++step) {
        const ProlateSplitting splitting(narrowest_bandwidth + step * bandwidth_step,
                                         coulomb.cutoff);
        if (splitting.force_jump() <= allowed_jump * jump_of_deck) return splitting;
    }
    return std::nullopt;
}

bool transforms_quickly(int points) {
    for (const int factor : {2, 3, 5, 7}) {
        while (points % factor == 0) points /= factor;
    }
    return points == 1;
}

/// Zero if not even `most` are enough.
int fewest_points(const AliasingEstimate& estimate, const std::vector<Allowance>& allowances,
                  Axis axis, int most, int multiple) {
    constexpr int fewest = 8;
    for (int points = fewest; points <= most; points += multiple) {
        const auto is_met = [&](const Allowance& allowance) {
            return estimate(allowance.stretch * axis.length / points, axis.skew) <= allowance.limit;
        };
        if (transforms_quickly(points) && std::ranges::all_of(allowances, is_met)) return points;
    }
    return 0;
}

}  // namespace

std::optional<MeshSettings> coarsest_mesh(const System& system, const Settings& deck,
                                          const Box& box, int order,
                                          const std::vector<double>& window_bandwidths) {
    const std::optional<ProlateSplitting> splitting = matching_splitting(deck.coulomb);
    if (!splitting) return std::nullopt;
    const std::array<Axis, 3> axes = axes_of(box);
    const double water_share = share_of_water(system);
    const std::vector<Allowance> allowances = allowances_of(deck, axes, water_share);
    const int most = std::ranges::max(deck.mesh.grid);

    std::optional<MeshSettings> best;
    std::pair<double, double> least = {deck.mesh.points(), 0};  // points, and then error
    for (const double window_bandwidth : window_bandwidths) {
        const AliasingEstimate estimate(
            MeshWindow(order, window_bandwidth),
            [&](double wave_number) { return splitting->spectrum(wave_number); },
            splitting->highest_wave_number(), water_share);
        MeshSettings mesh{.order = order,
                          .splitting_bandwidth = splitting->bandwidth(),
                          .window_bandwidth = window_bandwidth};
        // The narrow window is for speed, and a GPU moves four points along x at once.
        for (int axis = 0; axis < 3; ++axis)
            mesh.grid[axis] = fewest_points(estimate, allowances, axes[axis], most,
                                            order == 4 && axis == 0 ? 4 : 1);
        if (mesh.points() == 0) continue;
        double error = 0;
        for (int axis = 0; axis < 3; ++axis)
            error += estimate(axes[axis].length / mesh.grid[axis], axes[axis].skew);
        if (std::pair(mesh.points(), error) >= least) continue;
        least = {mesh.points(), error};
        best = mesh;
    }
    return best;
}

std::optional<MeshSettings> compact_mesh(const System& system, const Settings& deck, const Box& box,
                                         CompactWindow window) {
    if (!obstacle_to_compact_mesh(deck).empty()) return std::nullopt;
    if (window == CompactWindow::narrow) return coarsest_mesh(system, deck, box, 4, {0});
    if (const auto mesh = coarsest_mesh(system, deck, box, 5, {10.5, 11, 11.5, 12, 12.5, 13, 13.5}))
        return mesh;
    return coarsest_mesh(system, deck, box, 6, {13, 14, 15, 16});
}

MeshSettings required_compact_mesh(const System& system, const Settings& deck, const Box& box) {
    if (const auto mesh = compact_mesh(system, deck, box)) return *mesh;
    const std::string obstacle = obstacle_to_compact_mesh(deck);
    throw InputError(obstacle.empty()
                         ? "--mesh compact finds no smaller mesh that is as accurate as the deck's"
                         : "--mesh compact cannot serve a deck " + obstacle);
}

std::string obstacle_to_compact_mesh(const Settings& deck) {
    if (deck.coulomb.method != Electrostatics::pme) return "without coulombtype = PME";
    if (deck.van_der_waals.pme) return "with LJ-PME";
    if (deck.free_energy.is_on) return "with free energy";
    if (deck.slab.has_walls || deck.slab.corrects_dipole)
        return "with walls or ewald-geometry = 3dc";
    if (deck.driving.deforms()) return "with deform";
    return "";
}

}  // namespace tessera
