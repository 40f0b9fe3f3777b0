#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/formulas/pull_kinds.h"
#include "model/vec3.h"

// What a deck asks of the pull code, and what that reports.
namespace tessera {

// The keywords, in the order of PullType and of PullGeometry.
inline constexpr std::string_view pull_type_keywords =
    "umbrella constant-force flat-bottom flat-bottom-high constraint";
inline constexpr std::string_view pull_geometry_keywords =
    "distance direction direction-periodic direction-relative cylinder angle angle-axis dihedral "
    "transformation";

struct PullGroup {
    std::vector<int> atoms;
    std::vector<double> weights;  // multiply the masses; empty for ones
    int reference_atom = 0;       // the other atoms count in their images nearest to it
    bool names_reference_atom = false;
    bool has_cosine_weights = false;  // in place of the reference atom
};

/// Angles are in radians.
struct PullCoordinate {
    PullType type = PULL_UMBRELLA;
    PullGeometry geometry = PULL_DISTANCE;
    std::vector<int> groups;  // they count from 1; a first group of 0 stands for the origin
    Vec3 axes = {1, 1, 1};
    Vec3 origin, direction;
    double reference = 0, rate = 0;  // at time zero, and per ps
    double k = 0;
    std::optional<double> k_in_state_b;  // only with free energy, and if it differs
    bool adds_start = false;             // to the reference
    double start = 0;                    // the value in the deck's coordinates, if that is added
    std::string expression;

    double k_slope() const { return k_in_state_b.value_or(k) - k; }

    bool is_angle() const {
        return geometry == PULL_ANGLE || geometry == PULL_ANGLE_AXIS || geometry == PULL_DIHEDRAL;
    }

    /// Users give and read angles in degrees.
    double user_units() const { return is_angle() ? 180 / std::numbers::pi : 1; }
};

/// See PullStep in kernels/formulas/pull.h.
struct PullOperation {
    PullOperator kind = PULL_NUMBER;
    std::array<int, 3> operands{};
    int coordinate = 0;
    double number = 0;
};

struct PullOutput {
    int value_interval = 0, force_interval = 0;
    bool averages_values = false, averages_forces = false;
    bool prints_centres = false, prints_reference = false, prints_components = false;

    /// Of the steps that the two files need; zero for none.
    int row_interval() const {
        const bool averages =
            (averages_values && value_interval > 0) || (averages_forces && force_interval > 0);
        return averages ? 1 : std::gcd(value_interval, force_interval);
    }
};

struct PullSettings {
    std::vector<PullGroup> groups;
    std::vector<PullCoordinate> coordinates;
    std::vector<PullOperation> operations;  // all expressions, in the coordinates' order
    double cylinder_radius = 1.5;
    bool follows_centres = false;  // a group's last centre takes the place of its reference atom
    PullOutput output;
    double constraint_tolerance = 1e-6;  // nm

    bool is_on() const { return !coordinates.empty(); }
    bool has_constraints() const { return constraint_count() > 0; }
    bool has_potentials() const { return constraint_count() < std::ssize(coordinates); }
    bool is_perturbed() const {
        return std::ranges::any_of(coordinates,
                                   [](const PullCoordinate& one) { return one.k_slope() != 0; });
    }
    std::ptrdiff_t constraint_count() const {
        return std::ranges::count(coordinates, PULL_CONSTRAINT, &PullCoordinate::type);
    }
};

struct PullReading {
    double value = 0, reference = 0, force = 0;
    std::array<Vec3, PULL_MOST_LINKS> links{};
    std::array<Vec3, PULL_MOST_GROUPS> centres{};
};

struct PullRow {
    std::int64_t step = 0;
    std::vector<PullReading> readings;  // by coordinate
};

}  // namespace tessera
