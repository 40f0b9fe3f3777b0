#pragma once

#include <random>
#include <vector>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::testing {

/// A small system in a triclinic box. It starts empty, with no non-bonded interactions.
struct SampleSystem {
    SampleSystem();

    /// Adds molecules as random chains. The first lies across a corner of the box, and every atom
    /// is in an image of its own.
    void add(const MoleculeType& type, int copies);

    /// Gives every atom a reference position near it.
    void place_restraints();

    System system;
    Settings settings;
    State state;
    std::mt19937 random{7};
};

/// Uncharged atoms of two alternating types, all excluded from each other.
MoleculeType chain_molecule(int atoms);

/// A term with plausible parameters on consecutive atoms.
Term sample_term(TermKind kind, int first_atom = 0);

/// A chain of five atoms with one term.
MoleculeType molecule_with(TermKind kind);

/// A chain of six atoms with bonds, angles, 1-4 pairs and two dihedrals on each four atoms.
MoleculeType peptide_like_molecule();

/// Four atoms with restraint bonds to a site of each kind, and to two levels of sites on sites.
MoleculeType molecule_with_sites();

}  // namespace tessera::testing
