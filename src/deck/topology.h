#pragma once

#include "deck/molecule.h"
#include "deck/preprocessor.h"

namespace tessera::deck {

struct TopologyOptions {
    PreprocessorOptions preprocessor;
    ConstrainedBonds constrained_bonds = ConstrainedBonds::none;
    double mass_repartition_factor = 1;
    bool reads_distance_restraints = false;
    bool has_state_b = false;
    Words wall_types;
    Place wall_types_place;
};

struct Topology {
    /// Lacks groups, restraint positions and the steps of state_b.h. After an error only names and
    /// counts are valid.
    System system;
    bool has_all_atoms = false;  // no atom was lost to an error
    double pair_charge_factor = 1;
};

Topology read_topology(const TextFile& file, const TopologyOptions& options, Problems& problems);

/// Finishes the molecule types and moves them, with the parameters that they use, into a system
/// that so far has only its blocks, intermolecular terms and wall types.
void assemble(std::vector<Molecule> molecules, const ForceField& force_field,
              double mass_repartition_factor, System& system, Problems& problems);

}  // namespace tessera::deck
