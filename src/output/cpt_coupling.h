#pragma once

#include <vector>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

// GROMACS's conserved energy adds to the total the work that first-order couplings have done, which
// a checkpoint stores, and the energy of Nose-Hoover's and Parrinello-Rahman's own variables.
// Tessera's bath_energy is the sum of the two.
namespace tessera::output {

/// For each link of the Nose-Hoover chains, the energy of a unit of its position: N k T.
std::vector<double> thermal_energies_of_links(const System& system, const Settings& settings,
                                              const State& state);

double energy_of_coupling_variables(const System& system, const Settings& settings,
                                    const State& state);

}  // namespace tessera::output
