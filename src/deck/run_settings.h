#pragma once

#include "deck/mdp.h"

namespace tessera::deck {

/// Reads all settings but the PME grid, which needs the box.
Settings read_settings(const Mdp& mdp);

/// The PME grid that the mdp names, or GROMACS's choice for fourierspacing.
std::array<int, 3> choose_grid(const Mdp& mdp, const Box& box, int order);

// The parts of read_settings().
void read_nonbonded(const Mdp& mdp, Settings& settings);
void read_coupling(const Mdp& mdp, Settings& settings);
FreeEnergySettings read_free_energy(const Mdp& mdp);
void read_driving(const Mdp& mdp, Settings& settings);

}  // namespace tessera::deck
