#pragma once

#include <vector>

#include "model/system.h"

namespace tessera {

/// For each cell of each map in turn, 16 numbers: the coefficient of u^i v^j is at 4 i + j, with u
/// and v running from 0 to 1 across the cell in phi and psi. Together they are the periodic cubic
/// spline through the grid's energies.
std::vector<double> cmap_patches(const std::vector<Cmap>& maps);

}  // namespace tessera
