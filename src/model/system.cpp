#include "model/system.h"

#include "support/arithmetic.h"

#include <set>

namespace tessera {

int System::atom_count() const {
    int count = 0;
    for (const MoleculeBlock& block : blocks) {
        count += block.count * size_of(molecule_types[block.type].atoms);
    }
    return count;
}

const Atom& System::atom(int index) const {
    for (auto block = blocks.begin();; ++block) {
        const std::vector<Atom>& atoms = molecule_types[block->type].atoms;
        if (index < block->count * size_of(atoms)) return atoms[index % size_of(atoms)];
        index -= block->count * size_of(atoms);
    }
}

std::vector<TermKind> System::term_kinds() const {
    std::set<int> types;
    for (const MoleculeBlock& block : blocks) {
        if (block.count > 0) types.insert(block.type);
    }
    std::set<TermKind> kinds;
    for (const int type : types) {
        for (const Term& term : molecule_types[type].terms) kinds.insert(term.kind);
    }
    for (const Term& term : intermolecular_terms) kinds.insert(term.kind);
    return {kinds.begin(), kinds.end()};
}

}  // namespace tessera
