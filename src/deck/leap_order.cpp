#include "deck/leap_order.h"

#include <algorithm>
#include <tuple>

namespace tessera::deck {

void LeapOrder::apply(DihedralMatch type, Term& improper) {
    auto& names = type.names;
    auto& atoms = improper.atoms;
    if (type.has_force && std::tie(names[0], names[1]) > std::tie(names[3], names[2])) {
        std::ranges::reverse(names);
        std::reverse(atoms.begin(), atoms.begin() + 4);
    }

    // The first of its type stays, unless another type's first had the same atom numbers.
    if (!first_atoms_.contains({improper.kind, atoms}) &&
        first_types_.emplace(improper.kind, names).second) {
        first_atoms_.emplace(improper.kind, atoms);
        return;
    }

    // The third atom is the centre. The others are sorted by type, and then by number.
    std::array outer{std::pair{names[0], atoms[0]}, std::pair{names[1], atoms[1]},
                     std::pair{names[3], atoms[3]}};
    std::ranges::sort(outer);
    atoms = {outer[0].second, outer[1].second, atoms[2], outer[2].second};
}

}  // namespace tessera::deck
