#pragma once

#include <set>

#include "deck/force_field.h"

namespace tessera::deck {

/// Puts the atoms of impropers in the order that AMBER's LEaP gives them, as grompp 2026 does. The
/// order changes the angle. It depends on the impropers before, in all molecule types.
class LeapOrder {
public:
    static constexpr std::string_view macro = "_FF_AMBER_LEAP_ATOM_REORDERING";

    /// `type` is the dihedral type that the improper matches as it stands.
    void apply(DihedralMatch type, Term& improper);

private:
    // The first improper of each type.
    std::set<std::pair<TermKind, std::array<std::string, 4>>> first_types_;
    std::set<std::pair<TermKind, std::array<int, max_term_atoms>>> first_atoms_;
};

}  // namespace tessera::deck
