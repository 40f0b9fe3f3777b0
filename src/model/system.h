#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/terms.h"
#include "model/vec3.h"

namespace tessera {

/// What free energy may change of an atom.
struct AtomState {
    int type = 0;
    double charge = 0;
    double mass = 0;
    bool operator==(const AtomState&) const = default;
};

struct Atom {
    std::string name;
    std::string residue_name;
    int residue_number = 0;
    int type = 0;  // row of System::lennard_jones
    double charge = 0;
    double mass = 0;                      // zero for a virtual site
    std::optional<AtomState> in_state_b;  // only with free energy, and if it differs

    AtomState state_a() const { return {type, charge, mass}; }
    AtomState state_b() const { return in_state_b.value_or(state_a()); }
};

/// Atom indices count from the molecule's first atom.
struct MoleculeType {
    std::string name;
    std::vector<Atom> atoms;
    std::vector<Term> terms;
    std::vector<Constraint> constraints;
    std::vector<Settle> settles;
    std::vector<VirtualSite> sites;            // a site comes after the sites that it is built from
    std::vector<std::vector<int>> exclusions;  // per atom: ascending, symmetric, without itself

    /// Bonds that virtual sites hold constant were dropped. GROMACS counts them as connections.
    bool had_constant_bonds = false;
};

struct MoleculeBlock {
    int type = 0;
    int count = 0;
};

struct LennardJones {
    double c6 = 0;
    double c12 = 0;
    bool operator==(const LennardJones&) const = default;
};

/// Parameters for every pair of the atom types in use.
struct LennardJonesTable {
    int types = 0;
    std::vector<LennardJones> pairs;

    const LennardJones& operator()(int first, int second) const {
        return pairs[first * types + second];
    }
};

/// Energies on a square grid of (phi, psi), both starting at -pi, with psi running fastest.
struct Cmap {
    int size = 0;
    std::vector<double> energies;
};

/// A potential at evenly spaced points: from 0 nm for bonds, from 0 to pi for angles, and from -pi
/// to pi for dihedrals.
struct BondedTable {
    int atoms = 0;   // of its terms
    int number = 0;  // by which they name it
    double spacing = 0;
    std::vector<double> energies, slopes;
};

/// A division of the atoms. Atoms that no named group holds form a last group, "rest".
struct AtomGroups {
    std::vector<std::string> names;
    std::vector<std::uint8_t> of_atom;   // empty when every atom is in the first group
    std::vector<std::string> spellings;  // if not empty, the names by which checkpoints know them

    int count() const { return names.empty() ? 1 : static_cast<int>(names.size()); }
    int operator[](int atom) const { return of_atom.empty() ? 0 : of_atom[atom]; }
};

/// What is simulated: everything about the atoms that a run does not change.
struct System {
    std::string title;
    std::vector<MoleculeType> molecule_types;
    std::vector<MoleculeBlock> blocks;
    std::vector<Term> intermolecular_terms;  // with the system's atom indices
    LennardJonesTable lennard_jones;
    std::vector<int> wall_types;  // rows of that table: the lower wall and the upper, or none
    std::vector<Cmap> cmaps;
    std::vector<BondedTable> bonded_tables;

    /// One position for each atom, or none without position restraints; and their box's vectors.
    std::vector<Vec3> restraint_positions;
    Matrix3 restraint_box{};

    /// For refcoord-scaling = com, the centre that each of those positions follows. If empty, it is
    /// that of the restrained mass.
    std::vector<Vec3> restraint_centres;

    /// The same three for state B, or empty. A harmonic restraint whose position differs there has
    /// parameters for that state too.
    std::vector<Vec3> restraint_positions_b;
    Matrix3 restraint_box_b{};
    std::vector<Vec3> restraint_centres_b;

    AtomGroups thermostat_groups;
    AtomGroups motion_groups;  // centre-of-mass motion is removed for each but "rest"
    AtomGroups energy_groups;
    AtomGroups acceleration_groups;
    std::vector<int> compressed_atoms;  // those in the compressed trajectory; empty for all

    /// For the log: the mdp options that shaped the topology, such as define. A .tpr has lost them.
    std::vector<std::pair<std::string, std::string>> options_applied;

    /// For each atom the axes along which it is frozen, as bits from x up; empty if none is.
    std::vector<std::uint8_t> frozen_axes;

    int atom_count() const;
    const Atom& atom(int index) const;  // walks through the blocks
    int frozen_axes_of(int atom) const { return frozen_axes.empty() ? 0 : frozen_axes[atom]; }
    bool is_wholly_frozen(int atom) const { return frozen_axes_of(atom) == 0b111; }

    /// The kinds of which some molecule has a term, in order.
    std::vector<TermKind> term_kinds() const;

    /// Calls visit(molecule type, index of its first atom) for every molecule, in order.
    template <class Visit>
    void for_each_molecule(Visit visit) const {
        int first = 0;
        for (const MoleculeBlock& block : blocks) {
            const MoleculeType& type = molecule_types[block.type];
            for (int copy = 0; copy < block.count; ++copy) {
                visit(type, first);
                first += static_cast<int>(type.atoms.size());
            }
        }
    }

    /// Calls visit(atom, its index) for every atom, in order.
    template <class Visit>
    void for_each_atom(Visit visit) const {
        for_each_molecule([&](const MoleculeType& type, int index) {
            for (const Atom& atom : type.atoms) visit(atom, index++);
        });
    }
};

}  // namespace tessera
