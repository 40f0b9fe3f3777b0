#pragma once

#include "deck/tpr/option_writer.h"

// The parts of the run parameters that belong to one method each, in the order of the file.
namespace tessera::deck::tpr {

/// With simulated tempering and expanded ensembles.
void read_free_energy(OptionWriter& out);
void read_pulling(OptionWriter& out, int atom_count);

// Of these methods only the switch is kept, by which they are refused.
void read_awh(OptionWriter& out);
void read_rotation(OptionWriter& out);
void read_swapping(OptionWriter& out);
void read_quantum_region(OptionWriter& out);

/// The trees of keys and values, with the electric field and every later module.
void read_modules(OptionWriter& out);

}  // namespace tessera::deck::tpr
