#pragma once

#include "model/nonbonded.h"

// The non-bonded formulas for host code, with the variant that the settings choose.
namespace tessera {

struct PairValue {
    double energy = 0;
    double force = 0;  // -(dV/dr) / r
};

// None of these applies a cut-off.

/// For two unit charges.
PairValue coulomb_potential(const NonbondedConstants& constants, double r2, bool excluded = false);

/// With its modifier, and without the correction for the LJ-PME grid.
PairValue lennard_jones_potential(const NonbondedConstants& constants, LennardJones parameters,
                                  double r2);

/// What cancels the grids' part of a pair: for a product of charges and prefactor of 1, and for a
/// grid c6 of 1.
PairValue coulomb_grid_correction(const NonbondedConstants& constants, double r2);
PairValue lennard_jones_grid_correction(const NonbondedConstants& constants, double r2);

}  // namespace tessera
