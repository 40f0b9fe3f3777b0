#pragma once

#include "deck/coordinates.h"
#include "deck/mdp.h"
#include "deck/topology.h"

// Checks of one file against another.
namespace tessera::deck {

/// Whether topology and coordinates have equally many atoms. Differing names are a warning.
bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems);

void check_cutoffs(const Mdp& mdp, const Settings& settings, const Box& box);
void check_time_step(const Mdp& mdp, const Settings& settings, const System& system);
void check_net_charge(const Settings& settings, const System& system, Place topology,
                      Problems& problems);

}  // namespace tessera::deck
