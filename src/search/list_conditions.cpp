#include "search/list_conditions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/stepping.h"
#include "model/thermodynamics.h"
#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera::search {
namespace {

/// For a start at rest without a thermostat, where the potential energy will set the temperature.
constexpr double assumed_temperature = 300;

/// A review leaves an H200 idle for 250 us, so reviews thin out for as long as the conditions hold.
constexpr int review_intervals[] = {5, 10, 20, 100, 1000, 4000};

/// After so many steps with no change, the allowance for heating is given up.
constexpr int calm_steps = 1000;

/// A system that has heated up is likely to go on.
constexpr double heating_allowance = 1.25;

/// By so much an edge of the box may change before the lists are chosen anew.
constexpr double edge_allowance = 0.02;

// An atom is hot above 10 kT, as 1.7e-4 of free atoms are. At 1.25 times the temperature six times
// as many are, and a small system needs a few more to tell that from chance.
constexpr double hot_energy = 10;
constexpr double most_hot_share = 1e-3, hot_atoms_by_chance = 4;

/// In kT. One of so many thermal atoms has this energy about once in 500,000 independent draws.
double outlier_energy(int atoms) {
    return std::log(atoms) + 15;
}

/// Lists for an outlier are those of the temperature at which it has this many kT.
constexpr double covered_outlier_energy = 6;

/// The factor by which a measured temperature or density may differ from the lists' own: a margin
/// that the estimate's overcounting covers, and the noise of the measurement.
double leeway(double margin, int atoms) {
    return 1 + margin + 4 / std::sqrt(atoms);
}
constexpr double temperature_margin = 0.05, density_margin = 0.1;

/// The density that the atoms see, which in a droplet or a slab is above the box's.
double local_density(const std::vector<std::int64_t>& atoms_by_cell, const Box& box) {
    double atoms = 0, neighbours = 0;
    for (const std::int64_t count : atoms_by_cell) {
        atoms += static_cast<double>(count);
        neighbours += static_cast<double>(count * (count - 1));
    }
    atoms = std::max(atoms, 1.0);
    return std::max(atoms, neighbours / atoms * size_of(atoms_by_cell)) / box.volume();
}

std::vector<std::int64_t> count_by_cell(const State& state, double cutoff) {
    const std::array<int, 3> cells = density_cells(state.box, cutoff);
    const Vec3 edges = state.box.diagonal();
    std::vector<std::int64_t> counts(static_cast<std::size_t>(cells[0]) * cells[1] * cells[2]);
    for (const Vec3& position : state.positions) {
        const Vec3 inside = state.box.wrapped(position);
        double cell = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double along = std::floor(inside[axis] / edges[axis] * cells[axis]);
            cell = cell * cells[axis] + std::fmin(std::fmax(along, 0.0), cells[axis] - 1);
        }
        ++counts[static_cast<std::size_t>(cell)];
    }
    return counts;
}

double kinetic_temperature(const System& system, double twice_kinetic) {
    double freedom = 0;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        freedom += block.count *
                   (3.0 * (size_of(type.atoms) - size_of(type.sites) - size_of(type.settles)) -
                    size_of(type.constraints));
    }
    if (!system.frozen_axes.empty()) {
        const std::vector<double> degrees = degrees_by_atom(system);
        freedom = std::accumulate(degrees.begin(), degrees.end(), 0.0);
    }
    return twice_kinetic / (std::max(freedom, 1.0) * units::boltzmann);
}

/// In the near future; the guard catches a bath that heats faster than reviews see.
double hottest_bath(const System& system, const Settings& settings, const State& state) {
    if (settings.thermostat.method == Thermostat::none &&
        settings.integrator != Integrator::langevin)
        return 0;
    double hottest = 0;
    for (int index = 0; index < size_of(settings.thermostat.baths); ++index) {
        HeatBath bath = settings.thermostat.baths[index];
        const auto set = state.parameters.find(temperature_parameter(system, index));
        if (set != state.parameters.end()) bath.temperature = set->second;
        for (int ahead = 0; ahead <= calm_steps; ahead += calm_steps / 10)
            hottest =
                std::max(hottest, bath_temperature(bath, settings.time_at(state.step + ahead)));
    }
    return hottest;
}

/// The share of the kinetic energy that is in streams, which makes the atoms' energies more alike
/// than thermal ones. Opposite streams close in on each other as thermal atoms of three times their
/// energy rarely do.
double flow_share(const MotionSummary& now, int atoms) {
    constexpr double thermal_spread = 5.0 / 3, noise = 6;
    const double spread = atoms * now.kinetic_squared / square(now.kinetic);
    return std::sqrt(1.5 * std::max(0.0, thermal_spread - noise / std::sqrt(atoms) - spread));
}

/// A temperature whose thermal motion covers that of the system, its flow and its fastest atoms.
double covering_temperature(const System& system, double of_baths, const MotionSummary& now) {
    const double of_motion = kinetic_temperature(system, 2 * now.kinetic);
    const double bulk = std::max(of_baths, of_motion);
    if (now.kinetic <= 0) return bulk;

    // Weighted by itself, a thermal atom's energy is 5/2 kT. That mean finds a hot minority.
    const double of_tail = now.kinetic_squared / now.kinetic / (2.5 * units::boltzmann);
    const double of_fastest = now.largest_kinetic / units::boltzmann;
    const bool has_outlier =
        heating_allowance * of_fastest > outlier_energy(system.atom_count()) * bulk;
    int moving_atoms = system.atom_count();
    for (int atom = 0; atom < size_of(system.frozen_axes); ++atom)
        moving_atoms -= int{system.is_wholly_frozen(atom)};
    return std::max({bulk, of_tail, (1 + 2 * flow_share(now, moving_atoms)) * of_motion,
                     has_outlier ? of_fastest / covered_outlier_energy : 0});
}

}  // namespace

std::array<int, 3> density_cells(const Box& box, double cutoff) {
    constexpr double most_cells_per_axis = 128;
    std::array<int, 3> cells{};
    for (int axis = 0; axis < 3; ++axis)
        cells[axis] =
            static_cast<int>(std::clamp(box.diagonal()[axis] / cutoff, 1.0, most_cells_per_axis));
    return cells;
}

ListConditions measure_conditions(const System& system, const Settings& settings,
                                  const State& state) {
    double twice_kinetic = 0;
    if (!state.velocities.empty()) {
        system.for_each_atom([&](const Atom& atom, int index) {
            twice_kinetic += atom.mass * dot(state.velocities[index], state.velocities[index]);
        });
    }
    const double temperature =
        std::max(kinetic_temperature(system, twice_kinetic), hottest_bath(system, settings, state));
    return {.box = state.box,
            .temperature = temperature > 0 ? temperature : assumed_temperature,
            .density = local_density(count_by_cell(state, settings.longest_cutoff()), state.box),
            .edges = state.box.diagonal(),
            .chosen_at = state.step};
}

std::int64_t next_review(const ListConditions& conditions, std::int64_t step) {
    constexpr int shortest = std::ranges::min(review_intervals);
    const auto is_due = [&](std::int64_t at) {
        return std::ranges::none_of(review_intervals, [&](int interval) {
            return 2 * interval <= at - conditions.chosen_at && !falls_on(at, interval);
        });
    };
    std::int64_t next = step - step % shortest + shortest;
    while (!is_due(next)) next += shortest;
    return next;
}

ListConditions review(ListConditions conditions, const System& system, const Settings& settings,
                      const State& state, const MotionSummary& now, bool was_outrun) {
    const ListConditions before = conditions;
    const auto age = static_cast<double>(std::max<std::int64_t>(state.step - before.chosen_at, 1));
    const int atoms = system.atom_count();

    double shrinkage = 0, growth = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double change = now.box.diagonal()[axis] / before.edges[axis] - 1;
        shrinkage = std::max(shrinkage, -change);
        growth = std::max(growth, change);
    }
    const bool has_shrunk = shrinkage > 0.99 * edge_allowance;  // the guard compares floats
    const bool has_slowed = before.strain_rate * age > 2 * edge_allowance;

    const double temperature =
        covering_temperature(system, hottest_bath(system, settings, state), now);
    const double warmth = temperature / before.temperature;
    const double warmth_leeway = leeway(temperature_margin, atoms);
    if (warmth > warmth_leeway || (was_outrun && !has_shrunk)) {
        conditions.temperature = heating_allowance * std::max(temperature, before.temperature);
    } else if (temperature > 0 && warmth * warmth_leeway * square(heating_allowance) < 1) {
        conditions.temperature = heating_allowance * temperature;
    } else if (temperature > 0 && warmth * warmth_leeway < 1 && age >= calm_steps) {
        conditions.temperature = temperature;
    }

    const double density = local_density(now.atoms_by_cell, now.box);
    const bool density_fits =
        std::abs(std::log(density / before.density)) < std::log(leeway(density_margin, atoms));
    if (conditions == before && density_fits && !has_shrunk && !has_slowed &&
        growth < edge_allowance)
        return before;
    conditions.density = density;
    conditions.edges = now.box.diagonal();
    conditions.strain_rate = shrinkage / age;
    conditions.chosen_at = state.step;
    return conditions;
}

ListGuard guard_for(const ListConditions& conditions, int lifetime, int atoms, int domains) {
    const double hot_atoms = most_hot_share * atoms / domains + hot_atoms_by_chance;
    const float4 edges = to_float4((1 - edge_allowance) * conditions.edges);
    return {.speeds = {.per_hot_speed = static_cast<float>(
                           0.5 / (hot_energy * units::boltzmann * conditions.temperature)),
                       .outlier_ratio = static_cast<float>(outlier_energy(atoms) / hot_energy)},
            .most_hot_atoms = static_cast<int>(hot_atoms * lifetime),
            .shortest_edges = {edges.x, edges.y, edges.z}};
}

}  // namespace tessera::search
