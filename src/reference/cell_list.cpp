#include "reference/cell_list.h"

#include <numeric>

#include "support/arithmetic.h"

namespace tessera::reference {

CellList::CellList(const Box& box, std::span<const Vec3> positions, double radius)
    : box_(box),
      radius2_(square(radius)),
      cell_of_atom_(positions.size()),
      place_of_atom_(positions.size()),
      atoms_(positions.size()),
      positions_(positions.size()) {
    const int atoms = size_of(positions);
    divide(atoms, radius);

    std::vector<Vec3> wrapped(atoms);
    starts_.resize(cells_[0] * cells_[1] * cells_[2] + 1);
    for (int atom = 0; atom < atoms; ++atom) {
        const Vec3 fraction = box.fractional(positions[atom]);
        Vec3 whole;
        for (int axis = 0; axis < 3; ++axis) {
            if (axis < 2 || box.is_periodic_in_z) whole[axis] = std::floor(fraction[axis]);
            const double cell = (fraction[axis] - whole[axis]) * cells_[axis];
            cell_of_atom_[atom][axis] = static_cast<int>(std::clamp(cell, 0.0, cells_[axis] - 1.0));
        }
        wrapped[atom] = positions[atom] - box.cartesian(whole);
        ++starts_[neighbour(cell_of_atom_[atom], {}).index];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (int atom = atoms - 1; atom >= 0; --atom) {
        const int place = --starts_[neighbour(cell_of_atom_[atom], {}).index];
        place_of_atom_[atom] = place;
        atoms_[place] = atom;
        positions_[place] = wrapped[atom];
    }
}

void CellList::divide(int atoms, double radius) {
    const Vec3 face_areas = {length(cross(box_.b, box_.c)), length(cross(box_.c, box_.a)),
                             length(cross(box_.a, box_.b))};
    // Cells of half the radius, unless the system is so dilute that most would be empty.
    const double width = std::max(0.5 * radius, std::cbrt(box_.volume() / std::max(atoms, 1)));
    Index reach{};
    for (int axis = 0; axis < 3; ++axis) {
        const double height = box_.volume() / face_areas[axis];
        cells_[axis] = std::max(1, static_cast<int>(height / width));
        reach[axis] = static_cast<int>(std::ceil(radius * cells_[axis] / height));
    }
    for (int x = 0; x <= reach[0]; ++x) {
        for (int y = -reach[1]; y <= reach[1]; ++y) {
            for (int z = -reach[2]; z <= reach[2]; ++z) {
                if (Index{x, y, z} >= Index{}) forward_steps_.push_back({x, y, z});
            }
        }
    }
}

CellList::Neighbour CellList::neighbour(const Index& home, const Index& step) const {
    int index = 0;
    Vec3 images;
    for (int axis = 0; axis < 3; ++axis) {
        int cell = home[axis] + step[axis];
        for (; cell < 0; cell += cells_[axis]) --images[axis];
        for (; cell >= cells_[axis]; cell -= cells_[axis]) ++images[axis];
        index = index * cells_[axis] + cell;
    }
    return {index, box_.cartesian(images)};
}

}  // namespace tessera::reference
