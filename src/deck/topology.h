#pragma once

#include "deck/molecule.h"
#include "deck/preprocessor.h"

namespace tessera::deck {

struct TopologyOptions {
    PreprocessorOptions preprocessor;
    ConstrainedBonds constrained_bonds = ConstrainedBonds::none;
    double mass_repartition_factor = 1;
};

struct Topology {
    /// Without groups and restraint positions. After an error only names and counts hold.
    System system;
    bool has_all_atoms = false;  // no error has left any out
};

Topology read_topology(const TextFile& file, const TopologyOptions& options, Problems& problems);

/// Completes the molecules of a system, which holds only its blocks and intermolecular terms, and
/// moves them into it with the parameters that they use.
void assemble(std::vector<Molecule> molecules, const ForceField& force_field,
              double mass_repartition_factor, System& system, Problems& problems);

}  // namespace tessera::deck
