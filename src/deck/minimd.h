#pragma once

#include "deck/deck.h"
#include "deck/text.h"

namespace tessera::deck {

/// miniMD's Lennard-Jones input: an fcc lattice with miniMD's velocities. Its units of length,
/// energy, mass and time become nm, kJ/mol, u and ps, so a reduced temperature is kT in kJ/mol.
/// The problems are left in `problems`.
Deck read_minimd(const TextFile& file, Problems& problems);

}  // namespace tessera::deck
