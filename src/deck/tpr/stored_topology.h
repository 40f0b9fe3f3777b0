#pragma once

#include <array>
#include <span>

#include "deck/tpr/interactions.h"
#include "model/system.h"

// A .tpr file's topology, whole and with every index in range. Names point into the file's bytes.
namespace tessera::deck::tpr {

struct StoredAtom {
    struct Values {
        double mass = 0;
        double charge = 0;
        int type = 0;
    };

    Values a, b;  // the two states
    bool is_shell = false;
    bool is_dummy = false;
    std::string_view name, residue_name;
    int residue_number = 0;
};

/// The interactions of one type.
struct InteractionList {
    InteractionType type;
    std::vector<int> entries;  // for each, an index into StoredTopology::parameters, then its atoms

    int size() const { return static_cast<int>(entries.size()) / (type.atoms + 1); }
    int parameters_of(int at) const { return entries[std::size_t{1} * at * (type.atoms + 1)]; }
    std::span<const int> atoms_of(int at) const {
        return std::span(entries).subspan(std::size_t{1} * at * (type.atoms + 1) + 1, type.atoms);
    }
};

struct StoredMolecule {
    std::string_view name;
    std::vector<StoredAtom> atoms;
    std::vector<InteractionList> lists;  // none is empty
    std::vector<std::array<int, 2>> excluded_pairs;
};

struct StoredBlock {
    int type = 0;
    int count = 0;

    /// For each atom or for none, in the form that refcoord-scaling asks for.
    std::vector<Vec3> restraint_positions, restraint_positions_b;
};

/// One division of the atoms into groups.
struct StoredGroups {
    std::vector<std::string_view> names;
    int rest = -1;                      // the group that grompp added for the remaining atoms
    std::vector<std::uint8_t> of_atom;  // empty if all are in the first; past the names if in none

    int operator[](int atom) const { return of_atom.empty() ? 0 : of_atom[atom]; }
};

enum class Division {
    thermostat,
    energy,
    acceleration,
    freeze,
    user_1,
    user_2,
    motion,
    compressed,
    orientation_fit,
    quantum,
    count
};

struct StoredTopology {
    std::string_view title;
    int atom_count = 0;
    int atom_types = 0;
    bool is_buckingham = false;
    double repulsion_power = 12;
    double pair_charge_factor = 1;

    /// As read_columns() gives them. The first are for the pairs of atom types; the last is empty.
    std::vector<std::vector<double>> parameters;
    std::vector<Cmap> cmaps;

    std::vector<StoredMolecule> molecules;
    std::vector<StoredBlock> blocks;
    std::vector<InteractionList> intermolecular_lists;
    std::vector<int> mutually_excluded_atoms;  // for QM/MM
    std::array<StoredGroups, static_cast<int>(Division::count)> divisions;

    const StoredGroups& groups(Division which) const { return divisions[static_cast<int>(which)]; }
    bool uses(std::string_view directive) const;
};

StoredTopology read_stored_topology(Stream& in, int atom_count);

}  // namespace tessera::deck::tpr
