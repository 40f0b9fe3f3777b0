#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/box.h"
#include "model/system.h"

namespace tessera::output {

/// Chooses periodic images so that no molecule is broken. The system must outlive it.
class WholeMolecules {
public:
    WholeMolecules(const System& system, bool periodic_molecules);

    /// Makes molecules whole, with their centres in the box. A periodic molecule, which is bonded
    /// to its own image, is wrapped atom by atom.
    void apply(const Box& box, std::span<Vec3> positions) const;

private:
    using Link = std::array<int, 2>;

    struct Shape {
        std::vector<Link> tree;   // each leads from a placed atom to an unplaced one
        std::vector<Link> bonds;  // only if the molecule may be periodic
    };

    const System& system_;
    std::vector<Shape> shapes_;  // by molecule type
};

}  // namespace tessera::output
