#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "gpu/program.h"
#include "model/mesh_window.h"
#include "model/prolate.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera::mesh {

using Extent = std::array<int, 3>;

/// How a grid is stored: x fastest, each row padded so that its spectrum fits in its place.
struct GridLayout {
    Extent points{};

    /// Complex numbers from one row to the next: whole 32-byte memory sectors.
    int pitch() const { return (points[0] / 2 + 4) / 4 * 4; }
    std::size_t row_floats() const { return 2 * static_cast<std::size_t>(pitch()); }
    std::size_t plane_floats() const { return row_floats() * points[1]; }
    double bytes() const { return static_cast<double>(plane_floats()) * points[2] * sizeof(float); }
};

/// One of the two sums that a mesh can carry: Coulomb, or the dispersion of LJ-PME.
struct GridSource {
    GridLayout grid;
    int order = 4;
    bool is_dispersion = false;
    double beta = 0;
    double prefactor = 1;
    std::vector<float> strengths;  // by template atom

    /// What one count stands for where strengths are summed as integers.
    float fixed_point_unit = 1;

    /// The solve for a skewed box is larger, which costs dhfr's step 3% on an H200.
    bool may_be_skewed = true;

    double cell_stretch = 1;  // as SlabSettings::mesh_stretch
    bool has_perturbed_atoms = false;

    int energy_sum = 0;  // its index among the potential's sums

    double window_bandwidth = 0;              // zero for a B-spline
    std::optional<ProlateSplitting> prolate;  // in place of beta

    MeshWindow window() const { return {order, window_bandwidth}; }
    gpu::Constants constants() const;
};

/// Throws InputError for a grid or an order that the kernels cannot take.
std::vector<GridSource> grid_sources_of(const System& system, const Settings& settings);

}  // namespace tessera::mesh
