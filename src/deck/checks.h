#pragma once

#include "deck/coordinates.h"
#include "deck/mdp.h"
#include "model/validation.h"

// Checks of one file against another.
namespace tessera::deck {

/// Whether topology and coordinates have equally many atoms. Differing names are a warning.
bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems);

/// Gives each finding its file and line.
void report(const std::vector<Finding>& findings, const Mdp& mdp, Place topology);

}  // namespace tessera::deck
