#pragma once

#include "deck/mdp.h"
#include "model/settings.h"
#include "model/system.h"

// The last steps to the state B of a system with free energy. Until they are done every 1-4 pair of
// function type 1 has a state B, with its Lennard-Jones parameters.
namespace tessera::deck {

/// Derives both states of the molecules that couple-moltype names.
void couple_molecules(const Mdp& mdp, System& system);

/// Gives those pairs the charges of their atoms, and keeps a state B only for what depends on
/// lambda.
void finish_state_b(double pair_charge_factor, System& system);

/// For a system with state B's restraint positions: drops them if they are state A's, and otherwise
/// gives a state B to the restraints that they move.
void finish_restraints_in_state_b(RestraintScaling scaling, System& system);

}  // namespace tessera::deck
