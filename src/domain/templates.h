#pragma once

#include <vector>

#include "model/system.h"
#include "support/arithmetic.h"

// Devices keep the topology per molecule type, not per atom. A template atom is an atom of a
// molecule type, counted through all types; tables name its partners by their offset from it, which
// is the same in every copy of the molecule.
namespace tessera::domain {

/// The first template atom of each molecule type, and then their number.
inline std::vector<int> first_template_atoms(const System& system) {
    std::vector<int> first = {0};
    for (const MoleculeType& type : system.molecule_types) {
        first.push_back(first.back() + size_of(type.atoms));
    }
    return first;
}

/// One value for each template atom: value_of(molecule type, index in it).
template <class ValueOf>
auto per_template_atom(const System& system, ValueOf value_of) {
    std::vector<decltype(value_of(system.molecule_types.front(), 0))> values;
    for (const MoleculeType& type : system.molecule_types) {
        for (int atom = 0; atom < size_of(type.atoms); ++atom)
            values.push_back(value_of(type, atom));
    }
    return values;
}

/// A list for each template atom, packed: row t is values[starts[t]] up to values[starts[t + 1]].
template <class T>
struct PackedRows {
    std::vector<int> starts = {0};
    std::vector<T> values;

    void end_row() { starts.push_back(size_of(values)); }
};

}  // namespace tessera::domain
