#pragma once

#include "deck/coordinates.h"
#include "deck/deck.h"
#include "deck/mdp.h"
#include "model/validation.h"

// Checks of one file against another.
namespace tessera::deck {

/// Whether topology and coordinates have equally many atoms. Differing names are a warning.
bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems);

/// The file of -r may have fewer or more atoms, so long as it has all that are restrained.
void check_restraint_atoms(const System& system, const Coordinates& reference, Problems& problems);

/// Gives each finding its file and line.
void report(const std::vector<Finding>& findings, const Mdp& mdp, Place topology);

/// The parts of a deck that were read without an error.
struct SoundParts {
    bool system = false;
    bool box = false;
    bool positions = false;  // and the run will start from them
};

/// Validates those parts, and reports the findings.
void check_meaning(const Deck& deck, SoundParts sound, const Mdp& mdp, Place topology);

}  // namespace tessera::deck
