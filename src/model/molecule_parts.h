#pragma once

#include <array>
#include <vector>

#include "model/system.h"

namespace tessera {

using Link = std::array<int, 2>;

/// Atoms that connections of any kind hold together.
struct Part {
    std::vector<int> atoms;      // ascending
    std::vector<Link> tree;      // each leads from a placed atom to an unplaced one
    std::vector<Link> closures;  // links outside the tree, which only a periodic part breaks
};

/// All that joins some molecules' atoms, by how far it can be trusted to be short.
class Connections {
public:
    /// Numbers its atoms from `first`.
    void add_molecule(const MoleculeType& type, int first);
    void add_term(const Term& term, int first);

    /// The parts, in the order of their first atoms.
    std::vector<Part> parts(bool periodic_molecules) const;

private:
    std::vector<int> atoms_;
    std::vector<Link> bonds_;       // chemical bonds, constraints, and sites' first parents
    std::vector<Link> ties_;        // elastic networks, angles, dihedrals, sites' other parents
    std::vector<Link> restraints_;  // and pairs; they may span half the box
};

}  // namespace tessera
