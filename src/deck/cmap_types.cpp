#include "deck/cmap_types.h"

#include <algorithm>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

using Member = CmapTypes::Member;

constexpr std::string_view any_residue = "*";

Member member_named(std::string_view name, const NameMap<int>& bonded_types) {
    const std::size_t dash = name.rfind('-');
    if (dash == std::string_view::npos || bonded_types.contains(name)) {
        return {std::string(name), std::string(any_residue)};
    }
    return {std::string(name.substr(0, dash)), std::string(name.substr(dash + 1))};
}

bool matches(const Member& type, const Member& atom) {
    return type.bonded_type == atom.bonded_type &&
           (type.residue == any_residue || type.residue == atom.residue);
}

std::string names_of(const CmapTypes::Members& members, bool with_residues) {
    std::string names;
    for (const auto& [type, residue] : members) {
        names += (names.empty() ? "" : " ") + type + (with_residues ? "-" + residue : "");
    }
    return names;
}

bool names_residues(const CmapTypes::Members& type) {
    return std::ranges::count(type, any_residue, &Member::residue) < std::ssize(type);
}

}  // namespace

void CmapTypes::read(const Record& record, const NameMap<int>& bonded_types) {
    record.require(8, "five atom types, the function type, the grid's two sizes and its values");
    record.function("cmap", 5);
    Members type;
    for (int at = 0; at < size_of(type); ++at)
        type[at] = member_named(record.word(at), bonded_types);
    Cmap grid{record.integer(6), record.numbers_from(8)};
    if (grid.size != record.integer(7) || grid.size < 4 || grid.size > limits::cmap_size) {
        throw BadLine{format("a CMAP grid must be square, of size 4 to {}", limits::cmap_size)};
    }
    if (size_of(grid.energies) != square(grid.size)) {
        throw BadLine{format("a CMAP grid of size {} needs {} values, not {}", grid.size,
                             square(grid.size), grid.energies.size())};
    }
    const auto first = std::ranges::find(types_, type);
    if (first != types_.end() && grids_[first - types_.begin()].energies != grid.energies) {
        record.problems().warning(record.place(),
                                  "the CMAP type {} is redefined; the first one holds",
                                  names_of(type, names_residues(type)));
    }
    types_.push_back(std::move(type));
    grids_.push_back(std::move(grid));
}

int CmapTypes::find(const Members& atoms) const {
    for (int index = 0; index < size_of(types_); ++index) {
        if (std::ranges::equal(types_[index], atoms, matches)) return index;
    }
    throw BadLine{format("no parameters here or in the force field for [ cmap ] type 1 of {}",
                         names_of(atoms, std::ranges::any_of(types_, names_residues))),
                  true};
}

}  // namespace tessera::deck
