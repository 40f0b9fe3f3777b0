#pragma once

#include "deck/mdp.h"

namespace tessera::deck {

/// Everything but the mesh's grid, which needs the box.
Settings read_settings(const Mdp& mdp);

/// The grid that the deck names, or GROMACS's choice for its spacing.
std::array<int, 3> choose_grid(const Mdp& mdp, const Box& box, int order);

// The parts of read_settings().
void read_nonbonded(const Mdp& mdp, Settings& settings);
void read_coupling(const Mdp& mdp, Settings& settings);

}  // namespace tessera::deck
