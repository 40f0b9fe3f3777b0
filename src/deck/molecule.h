#pragma once

#include <set>

#include "deck/force_field.h"
#include "deck/leap_order.h"

namespace tessera::deck {

using AtomPair = std::array<int, 2>;

enum class ConstrainedBonds { none, hydrogen, all };

/// The type of an atom whose line had an error.
inline constexpr int unknown_type = -1;

/// A virtual site with its parameters as a topology writes them.
struct SiteRecord {
    const Function* function = nullptr;  // null for [ virtual_sitesn ]
    VirtualSite site;
    bool derives = false;  // the parameters must be derived from the geometry
    bool mirrored = false;
    Place place;
};

/// A [ moleculetype ] being read. Atom types still index the force field's table.
struct Molecule {
    MoleculeType type;
    Place place;
    int exclusion_depth = 0;
    bool is_misnumbered = false;
    std::vector<Place> atom_places;
    std::set<int> dummies;        // the atoms that have a virtual site's type
    std::vector<AtomPair> bonds;  // chemical bonds, which generate exclusions
    std::vector<AtomPair> excluded_pairs;
    std::vector<SiteRecord> sites;
    NameMap<Place> unsupported;      // features that are refused if the molecule is used
    std::vector<Place> repetitions;  // of lines in the dihedral types that it uses
};

/// Reads the lines of a molecule's directives. Throws BadLine.
struct MoleculeReader {
    const ForceField& force_field;
    ConstrainedBonds constrained_bonds;
    LeapOrder* leap_order;  // null unless the force field asks for it
    Molecule& molecule;

    void read(const Directive& directive, const Record& record) const;
};

/// Reads a line under [ intermolecular_interactions ]. Throws BadLine.
void read_intermolecular(const Directive& directive, const Record& record,
                         const ForceField& force_field, LeapOrder* leap_order, System& system);

/// Warns of a line of [ dihedraltypes ] that is given twice.
void warn_of_repetition(Place place, Problems& problems);

// These make a part of a molecule from a line's parameters. They throw BadLine.
Term make_term(const Function& function, const std::array<int, max_term_atoms>& atoms,
               const BothStates& line);
void add_settle(int oxygen, const Parameters& lengths, Molecule& molecule);
void add_constraint(AtomPair atoms, const BothStates& line, Place place, Molecule& molecule);

/// Fills type.sites from records that all have their parameters, and removes nothing.
void order_sites(Molecule& molecule, Problems& problems);

/// Fills type.sites, and removes the terms and constraints that the sites keep constant.
void resolve_sites(Molecule& molecule, const ForceField& force_field, Problems& problems);

/// Fills type.exclusions.
void generate_exclusions(Molecule& molecule, Problems& problems);

/// Hydrogen mass repartitioning: raises masses to `lightest`, taking from the bonded atom.
void repartition_masses(Molecule& molecule, double lightest, Problems& problems);

/// Keeps one constraint for each pair of atoms; a second would make the equations singular.
void drop_repeated_constraints(Molecule& molecule, Problems& problems);

/// Checks masses, rigid waters and constraints once the sites are known.
void check_molecule(const Molecule& molecule, Problems& problems);

}  // namespace tessera::deck
