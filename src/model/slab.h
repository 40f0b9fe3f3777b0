#pragma once

#include <array>

#include "model/box.h"

namespace tessera {

/// Named by their powers of the distance.
enum class WallPotential { nine_three, ten_four, twelve_six };

/// Walls at z = 0 and at the top of the box, and PME for a system that is periodic in x and y only.
struct SlabSettings {
    bool has_walls = false;
    WallPotential potential = WallPotential::nine_three;
    std::array<double, 2> densities{};  // per nm^3 for 9-3, and per nm^2 for 10-4
    double linear_below = -1;           // a distance; if not positive, no atom may pass a wall
    double mesh_stretch = 1;            // of the third box vector, to leave a gap between images
    bool corrects_dipole = false;

    /// The box, with the boundaries that these settings give it.
    Box bounded(Box box) const {
        box.is_periodic_in_z = !has_walls;
        return box;
    }

    /// The periodic cell that the PME grid spans.
    Box mesh_cell(const Box& box) const { return {box.a, box.b, mesh_stretch * box.c}; }
};

}  // namespace tessera
