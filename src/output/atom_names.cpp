#include "output/atom_names.h"

#include <algorithm>

#include "support/format.h"

namespace tessera::output {
namespace {

bool is_one_residue(const MoleculeType& type) {
    return std::ranges::all_of(type.atoms, [&](const Atom& atom) {
        return atom.residue_number == type.atoms.front().residue_number;
    });
}

}  // namespace

void for_each_numbered_atom(const System& system,
                            const std::function<void(const Atom&, int, int)>& visit) {
    int last_residue = 0;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        if (block.count == 0 || is_one_residue(type)) continue;
        for (const Atom& atom : type.atoms)
            last_residue = std::max(last_residue, atom.residue_number);
    }
    system.for_each_molecule([&](const MoleculeType& type, int index) {
        const bool renumbered = is_one_residue(type);
        if (renumbered) ++last_residue;
        for (const Atom& atom : type.atoms) {
            visit(atom, index++, renumbered ? last_residue : atom.residue_number);
        }
    });
}

std::string describe_atom(const System& system, int index) {
    std::string text = format("atom {}", index + 1);
    for_each_numbered_atom(system, [&](const Atom& atom, int visited, int residue) {
        if (visited == index)
            text += format(" ({} of {} {})", atom.name, atom.residue_name, residue);
    });
    return text;
}

}  // namespace tessera::output
