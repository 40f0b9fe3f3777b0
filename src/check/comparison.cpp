#include "check/comparison.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::check {
namespace {

constexpr double energy_share = 1e-4;
constexpr double energy_floor = 0.05;  // kJ/mol

// Shares of the RMS force. A float position is good to 2e-7 nm in a box of 4 nm, and a bond
// turns that into 0.1 kJ/mol/nm; so beyond that size the limits grow with the box.
constexpr double rms_force_share = 1e-4;
constexpr double worst_force_share = 1e-2;
constexpr double small_box = 4;

// The virial is a small sum of large parts, so its error follows those: force times distance.
constexpr double virial_share = 1e-4;
constexpr double typical_distance = 0.1;  // nm

constexpr double position_limit = 0.002;  // nm
constexpr double rms_velocity_share = 0.005;

/// The RMS and the largest of some lengths. NaN wins.
struct Spread {
    double rms = 0, largest = 0;
};

template <class VectorOf>
Spread spread(int count, VectorOf vector_of) {
    Spread result;
    for (int index = 0; index < count; ++index) {
        const double size = length(vector_of(index));
        result.rms += square(size) / count;
        if (size > result.largest || std::isnan(size)) result.largest = size;
    }
    result.rms = std::sqrt(result.rms);
    return result;
}

Spread spread(const std::vector<Vec3>& vectors) {
    return spread(size_of(vectors), [&](int index) { return vectors[index]; });
}

Spread difference(const std::vector<Vec3>& first, const std::vector<Vec3>& second) {
    return spread(size_of(first), [&](int index) { return first[index] - second.at(index); });
}

class Table {
public:
    explicit Table(const std::array<Trial, 2>& trials) {
        for (int side = 0; side < 2; ++side) {
            const Description& description = trials[side].description;
            result_.table +=
                format("{}: {} on {}\n", "AB"[side], description.backend, description.device);
        }
    }

    void section(const std::string& title) {
        result_.table +=
            format("\n{:<28}{:>16}{:>16}{:>12}{:>10}\n", title, "A", "B", "difference", "limit");
    }

    void values(std::string_view name, double first, double second, double limit) {
        row(format("{:<26}{:>16.4f}{:>16.4f}", name, first, second), std::abs(first - second),
            limit);
    }

    void deviation(std::string_view name, double size, double limit) {
        row(format("{:<58}", name), size, limit);
    }

    const Comparison& result() const { return result_; }

private:
    void row(const std::string& opening, double size, double limit) {
        const bool agrees = std::isfinite(size) && size <= limit;
        result_.table +=
            format("  {}{:>12.2e}{:>10.1e}{}\n", opening, size, limit, agrees ? "" : "  DIFFERS");
        result_.disagreements += agrees ? 0 : 1;
    }

    Comparison result_;
};

void compare_energies(Table& table, const Energies& first, const Energies& second) {
    table.section("Energies (kJ/mol)");
    Energies either = first;
    either.values.insert(second.values.begin(), second.values.end());
    double sum_of_sizes = 0;
    for (const std::string& term : either.terms()) {
        sum_of_sizes += std::abs(first[term]);
        table.values(term, first[term], second[term],
                     energy_share * std::abs(first[term]) + energy_floor);
    }
    table.values("Potential", first.potential(), second.potential(),
                 energy_share * sum_of_sizes + energy_floor);
}

void compare_forces(Table& table, const Trial& first, const Trial& second, const Box& box) {
    const Vec3 sides = box.diagonal();
    const double coarseness = std::max({small_box, sides.x, sides.y, sides.z}) / small_box;
    // Forces that cancel, as in a perfect lattice, leave only their rounding errors.
    const double scale = std::max(spread(first.forces).rms, 10.0);
    const Spread error = difference(first.forces, second.forces);
    table.section("Forces (kJ/mol/nm)");
    table.values("RMS force", spread(first.forces).rms, spread(second.forces).rms,
                 coarseness * rms_force_share * scale);
    table.deviation("RMS difference", error.rms, coarseness * rms_force_share * scale);
    table.deviation("largest difference", error.largest, coarseness * worst_force_share * scale);

    const Matrix3& virial = first.potential.virial;
    const double parts = scale * typical_distance * size_of(first.forces) / 6;
    const double limit = virial_share * std::max(parts, std::abs(trace(virial)) / 3) + energy_floor;
    table.section("Virial (kJ/mol)");
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            table.values(format("Vir-{}{}", "XYZ"[row], "XYZ"[column]), virial[row][column],
                         second.potential.virial[row][column], limit);
        }
    }
}

void compare_ends(Table& table, const State& first, const State& second, std::int64_t steps) {
    table.section(format("After {} steps", steps));
    // Fractions of the box, since the two boxes may differ and the images of an atom too.
    const Spread apart = spread(size_of(first.positions), [&](int atom) {
        const Vec3 other = first.box.cartesian(second.box.fractional(second.positions.at(atom)));
        return first.box.nearest_image(first.positions[atom] - other);
    });
    const double speed = spread(first.velocities).rms;
    table.values("volume (nm^3)", first.box.volume(), second.box.volume(),
                 energy_share * first.box.volume());
    table.deviation("largest difference in position (nm)", apart.largest, position_limit);
    table.deviation("RMS difference in velocity (nm/ps)",
                    difference(first.velocities, second.velocities).rms,
                    rms_velocity_share * speed + 1e-6);
}

}  // namespace

Trial try_out(Simulation& simulation, const Settings& settings, int steps) {
    Trial trial{simulation.describe(), simulation.potential(), simulation.forces()};
    if (steps > 0) {
        if (!settings.continuation) simulation.constrain_start();
        simulation.advance(steps);
    }
    trial.end = simulation.state();
    return trial;
}

Comparison compare(const Settings& settings, const std::array<Trial, 2>& trials) {
    const auto& [first, second] = trials;
    Table table(trials);
    compare_energies(table, first.potential.energies, second.potential.energies);
    compare_forces(table, first, second, first.end.box);
    const std::int64_t steps = first.end.step - settings.first_step;
    if (steps > 0) compare_ends(table, first.end, second.end, steps);
    return table.result();
}

}  // namespace tessera::check
