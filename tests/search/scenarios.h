#pragma once

#include <string>
#include <utility>
#include <vector>

#include "testing/fluids.h"

namespace tessera::testing {

/// The systems on which lists are held against brute force.
inline std::vector<std::pair<std::string, Fluid>> list_scenarios() {
    const auto cube = [](double edge) { return Box::rectangular(edge, edge, edge); };
    const Box octahedron = {{2.4, 0, 0}, {0.8, 2.263, 0}, {-0.8, 1.131, 1.96}};
    // The slab and the droplet lie across box faces, and the slab cuts every column of clusters.
    const Shape slab = [](Vec3 at) { return at.x < 0.7 || at.x > 4.3; };
    const Shape droplet = [&](Vec3 at) { return length(cube(5).nearest_image(at)) < 1.15; };
    return {{"water", make_water(cube(2.2))},
            {"slab", make_water(Box::rectangular(5, 2.2, 2.2), 0.31, slab)},
            {"droplet", make_water(cube(5), 0.31, droplet)},
            {"gas", make_water(cube(9), 1.1)},
            {"triclinic", make_water(octahedron)},
            {"barely twice the cut-off", make_water(cube(1.81), 0.3)}};
}

}  // namespace tessera::testing
