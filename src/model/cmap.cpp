#include "model/cmap.h"

namespace tessera {
namespace {

using Cubic = std::array<double, 4>;

/// The pieces of the periodic cubic spline through evenly spaced values.
std::vector<Cubic> periodic_spline(const std::vector<double>& values) {
    const int size = static_cast<int>(values.size());
    std::vector<double> slopes(size);
    // The equations are diagonally dominant: each sweep at least halves the error.
    for (int sweep = 0; sweep < 56; ++sweep) {
        for (int at = 0; at < size; ++at) {
            const int before = (at + size - 1) % size, after = (at + 1) % size;
            slopes[at] =
                (3 * (values[after] - values[before]) - slopes[before] - slopes[after]) / 4;
        }
    }
    std::vector<Cubic> pieces(size);
    for (int at = 0; at < size; ++at) {
        const int after = (at + 1) % size;
        const double rise = values[after] - values[at];
        pieces[at] = {values[at], slopes[at], 3 * rise - 2 * slopes[at] - slopes[after],
                      slopes[at] + slopes[after] - 2 * rise};
    }
    return pieces;
}

void append_patches(const Cmap& map, std::vector<double>& patches) {
    const int size = map.size;
    std::vector<std::vector<Cubic>> along_psi;
    for (auto row = map.energies.begin(); row != map.energies.end(); row += size) {
        along_psi.push_back(periodic_spline({row, row + size}));
    }

    // Each coefficient of a piece along psi is itself a spline along phi.
    const int first = static_cast<int>(patches.size());
    patches.resize(patches.size() + 16 * map.energies.size());
    std::vector<double> values(size);
    for (int column = 0; column < size; ++column) {
        for (int j = 0; j < 4; ++j) {
            for (int row = 0; row < size; ++row) values[row] = along_psi[row][column][j];
            const std::vector<Cubic> along_phi = periodic_spline(values);
            for (int row = 0; row < size; ++row) {
                const int patch = first + 16 * (row * size + column);
                for (int i = 0; i < 4; ++i) patches[patch + 4 * i + j] = along_phi[row][i];
            }
        }
    }
}

}  // namespace

std::vector<double> cmap_patches(const std::vector<Cmap>& maps) {
    std::vector<double> patches;
    for (const Cmap& map : maps) append_patches(map, patches);
    return patches;
}

}  // namespace tessera
