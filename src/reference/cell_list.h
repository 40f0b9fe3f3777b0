#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/box.h"

namespace tessera::reference {

/// Finds the pairs within a radius, in any box and for any image of each atom.
class CellList {
public:
    CellList(const Box& box, std::span<const Vec3> positions, double radius);

    /// Calls visit(other, x_atom - x_other) for this atom's share of the pairs. The shares of all
    /// atoms hold every pair once.
    template <class Visit>
    void for_each_partner(int atom, Visit visit) const {
        const int place = place_of_atom_[atom];
        const Index home = cell_of_atom_[atom];
        for (const Index& step : forward_steps_) {
            const int layer = home[2] + step[2];
            if (!box_.is_periodic_in_z && (layer < 0 || layer >= cells_[2])) continue;
            const Neighbour cell = neighbour(home, step);
            const Vec3 position = positions_[place] - cell.shift;
            const int first = step == Index{} ? place + 1 : starts_[cell.index];
            for (int other = first; other < starts_[cell.index + 1]; ++other) {
                const Vec3 separation = position - positions_[other];
                if (dot(separation, separation) < radius2_) visit(atoms_[other], separation);
            }
        }
    }

private:
    using Index = std::array<int, 3>;
    struct Neighbour {
        int index;
        Vec3 shift;
    };

    void divide(int atoms, double radius);
    Neighbour neighbour(const Index& home, const Index& step) const;

    Box box_;
    double radius2_;
    Index cells_{};
    std::vector<Index> forward_steps_;  // to the cell itself and half of those within reach
    std::vector<Index> cell_of_atom_;
    std::vector<int> place_of_atom_;

    // Atoms in the order of their cells.
    std::vector<int> starts_;
    std::vector<int> atoms_;
    std::vector<Vec3> positions_;
};

}  // namespace tessera::reference
