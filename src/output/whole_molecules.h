#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/molecule_parts.h"
#include "model/state.h"

namespace tessera::output {

/// Chooses periodic images so that no molecule is broken. The choice depends on the frame and the
/// input alone, so a resumed run makes the same one. The system must outlive it.
class WholeMolecules {
public:
    /// `input` has the positions and the box of the deck.
    WholeMolecules(const System& system, bool periodic_molecules, const State& input);

    /// Makes molecules whole, with their centres in the box. Those that intermolecular terms join
    /// count as one. Where a molecule has parts that nothing joins, each stays in the image where
    /// the input had it. A part that is joined to its own image is wrapped atom by atom.
    void apply(const Box& box, std::span<Vec3> positions) const;

private:
    /// One atom of a part belongs at this offset from an atom of another, or else from the origin.
    struct Mooring {
        int part = 0;
        int atom = 0;
        std::optional<int> guide;
        Vec3 offset;  // in the input's box
    };

    /// Calls visit(parts, the atom from which they count) for every molecule.
    template <class Visit>
    void for_each_body(Visit visit) const;

    void moor(const std::vector<Part>& parts, const Box& box, std::span<Vec3> input);

    const System& system_;
    std::vector<std::vector<Part>> parts_of_type_;
    std::vector<int> joined_molecules_;  // their first atoms, ascending
    std::vector<Part> joined_parts_;
    std::vector<Mooring> moorings_;  // for molecules of several parts, in order; guides come first
    Vec3 input_sides_;
};

}  // namespace tessera::output
