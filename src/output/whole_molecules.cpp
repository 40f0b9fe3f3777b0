#include "output/whole_molecules.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera::output {
namespace {

/// A complex drifts and turns as one, so its parts follow the largest, if that has this share of
/// the atoms. In a slab of many small parts none leads.
constexpr double least_share_to_lead = 0.05;

/// The lattice vector that takes an atom next to another; exactly zero if it is there already.
Vec3 shift_towards(const Box& box, Vec3 atom, Vec3 other) {
    return box.nearest_image(atom - other) - (atom - other);
}

Vec3 centre_of(const Part& part, std::span<const Vec3> positions) {
    Vec3 sum;
    for (const int atom : part.atoms) sum += positions[atom];
    return sum / size_of(part.atoms);
}

void move(const Part& part, Vec3 shift, std::span<Vec3> positions) {
    for (const int atom : part.atoms) positions[atom] += shift;
}

/// A periodic part has no whole form: it is wrapped, and the result is false.
bool make_whole(const Part& part, const Box& box, std::span<Vec3> positions) {
    for (const auto& [from, to] : part.tree) {
        positions[to] += shift_towards(box, positions[to], positions[from]);
    }
    const auto is_broken = [&](const Link& link) {
        return shift_towards(box, positions[link[0]], positions[link[1]]) != Vec3{};
    };
    if (std::ranges::none_of(part.closures, is_broken)) return true;
    for (const int atom : part.atoms) positions[atom] = box.wrapped(positions[atom]);
    return false;
}

/// The same, leaving the part where most of its atoms are.
bool make_whole_in_place(const Part& part, const Box& box, std::span<Vec3> positions) {
    const Vec3 centre = centre_of(part, positions);
    if (!make_whole(part, box, positions)) return false;
    move(part, shift_towards(box, centre_of(part, positions), centre), positions);
    return true;
}

int nearest_atom(const Part& part, std::span<const Vec3> positions, Vec3 point) {
    return std::ranges::min(part.atoms, {}, [&](int atom) {
        return dot(positions[atom] - point, positions[atom] - point);
    });
}

}  // namespace

template <class Visit>
void WholeMolecules::for_each_body(Visit visit) const {
    system_.for_each_molecule([&](const MoleculeType& type, int first) {
        if (std::ranges::binary_search(joined_molecules_, first)) return;
        visit(parts_of_type_[&type - system_.molecule_types.data()], first);
    });
    visit(joined_parts_, 0);
}

WholeMolecules::WholeMolecules(const System& system, bool periodic_molecules, const State& input)
    : system_(system), input_sides_(input.box.diagonal()) {
    for (const MoleculeType& type : system.molecule_types) {
        Connections connections;
        connections.add_molecule(type, 0);
        parts_of_type_.push_back(connections.parts(periodic_molecules));
    }

    Connections joined;
    std::vector<int> joined_atoms;
    for (const Term& term : system.intermolecular_terms) {
        joined.add_term(term, 0);
        joined_atoms.insert(joined_atoms.end(), term.atoms.begin(),
                            term.atoms.begin() + shape_of(term.kind).atoms);
    }
    std::ranges::sort(joined_atoms);
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        const auto next = std::ranges::lower_bound(joined_atoms, first);
        if (next == joined_atoms.end() || *next >= first + size_of(type.atoms)) return;
        joined.add_molecule(type, first);
        joined_molecules_.push_back(first);
    });
    joined_parts_ = joined.parts(periodic_molecules);

    std::vector<Vec3> positions = input.positions;
    for_each_body([&](const std::vector<Part>& parts, int first) {
        if (parts.size() > 1) moor(parts, input.box, std::span(positions).subspan(first));
    });
}

void WholeMolecules::moor(const std::vector<Part>& parts, const Box& box, std::span<Vec3> input) {
    const auto atoms_in = [](const Part& part) { return size_of(part.atoms); };
    const Part& largest = *std::ranges::max_element(parts, {}, atoms_in);
    int atoms = 0;
    for (const Part& part : parts) atoms += atoms_in(part);
    const bool is_whole = make_whole_in_place(largest, box, input);
    const bool leads =
        is_whole && atoms_in(largest) > 1 && atoms_in(largest) >= least_share_to_lead * atoms;

    const Vec3 centre = centre_of(largest, input);
    const auto add = [&](const Part& part, bool follows) {
        const int atom = nearest_atom(part, input, follows ? centre : centre_of(part, input));
        Mooring mooring{static_cast<int>(&part - parts.data()), atom, {}, input[atom]};
        if (follows) {
            mooring.guide = nearest_atom(largest, input, input[atom]);
            mooring.offset -= input[*mooring.guide];
        }
        moorings_.push_back(mooring);
    };
    add(largest, false);
    for (const Part& part : parts) {
        if (&part == &largest) continue;
        make_whole_in_place(part, box, input);
        add(part, leads);
    }
}

void WholeMolecules::apply(const Box& box, std::span<Vec3> positions) const {
    auto mooring = moorings_.begin();
    for_each_body([&](const std::vector<Part>& parts, int first) {
        const std::span<Vec3> atoms = positions.subspan(first);
        if (parts.size() == 1) {
            if (!make_whole(parts[0], box, atoms)) return;
            const Vec3 centre = centre_of(parts[0], atoms);
            return move(parts[0], box.wrapped(centre) - centre, atoms);
        }
        for (const auto end = mooring + size_of(parts); mooring != end; ++mooring) {
            const Part& part = parts[mooring->part];
            if (!make_whole(part, box, atoms)) continue;
            Vec3 home = mooring->offset;
            for (int axis = 0; axis < 3; ++axis)
                home[axis] *= box.diagonal()[axis] / input_sides_[axis];
            if (mooring->guide) home += atoms[*mooring->guide];
            move(part, shift_towards(box, atoms[mooring->atom], home), atoms);
        }
    });
}

}  // namespace tessera::output
