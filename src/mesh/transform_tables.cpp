#include "mesh/transform_tables.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

double angle_of(int k, int n) {
    return -2 * std::numbers::pi * k / n;
}

std::vector<double> roots_of_unity(const Extent& points) {
    std::vector<double> roots;
    for (const int n : points) {
        for (int k = 0; k < n; ++k) {
            roots.insert(roots.end(), {std::cos(angle_of(k, n)), std::sin(angle_of(k, n))});
        }
    }
    return roots;
}

/// The index of the frequency that the stages leave at a place.
int digit_reversed(int place, const Radices& radices) {
    const auto [first, middle, last] = radices;
    return place / (middle * last) + first * (place / last % middle + middle * (place % last));
}

void append_modes(std::vector<float2>& modes, int places, int points, const MeshWindow& window,
                  const Radices& radices) {
    const std::vector<double> moduli = window.moduli(points);
    for (int place = 0; place < places; ++place) {
        const int index = digit_reversed(place, radices);
        const int frequency = 2 * index < points ? index : index - points;
        modes.push_back({static_cast<float>(frequency), static_cast<float>(1 / moduli[index])});
    }
}

}  // namespace

gpu::Constants transform_constants(const GridSource& grid_source, const TransformShape& shape) {
    gpu::Constants constants = grid_source.constants();
    int largest_radix = 8;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "XYZ"[axis]);
        const auto [first, middle, last] = shape.radices[axis];
        constants.set(name + "_FIRST", first)
            .set(name + "_MIDDLE", middle)
            .set(name + "_LAST", last);
        largest_radix = std::max({largest_radix, first, middle, last});
    }

    const std::optional<ProlateSplitting>& prolate = grid_source.prolate;
    const std::vector<double> spectrum =
        prolate ? prolate->spectrum_polynomial() : std::vector<double>(2);
    return constants.set("LARGEST_RADIX", largest_radix)
        .set("PROLATE_SPLITTING", prolate.has_value())
        .set("PROLATE_SPECTRUM", spectrum)
        .set("PROLATE_TERMS", size_of(spectrum))
        .set("HIGHEST_M2", prolate ? prolate->highest_m2() : 1.0)
        .set("ROOTS", roots_of_unity(grid_source.grid.points))
        .set("MAY_BE_SKEWED", grid_source.may_be_skewed)
        .set("ENERGY_SUM", grid_source.energy_sum);
}

std::vector<float2> twiddles_of(const TransformShape& shape) {
    std::vector<float2> twiddles;
    for (const auto& [first, middle, last] : shape.radices) {
        const int length = first * middle * last;
        for (const auto& [span, stride] :
             {std::pair{length, middle * last}, {middle * last, last}}) {
            for (int index = 0; index < length; ++index) {
                const double angle = angle_of(index / stride * (index % stride), span);
                twiddles.push_back(
                    {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
            }
        }
    }
    return twiddles;
}

std::vector<float2> modes_of(const GridSource& grid_source, const TransformShape& shape) {
    const auto [x, y, z] = grid_source.grid.points;
    const MeshWindow window = grid_source.window();
    std::vector<float2> modes;
    append_modes(modes, x / 2 + 1, x, window, {x, 1, 1});
    modes.resize(grid_source.grid.pitch());
    append_modes(modes, y, y, window, shape.radices[1]);
    append_modes(modes, z, z, window, shape.radices[2]);
    return modes;
}

}  // namespace tessera::mesh
