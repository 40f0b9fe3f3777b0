#pragma once

#include <string>
#include <vector>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"
#include "output/cpt_reader.h"

// What `mdrun -cpi` does with a checkpoint that is not simply its own run's: one of GROMACS's, or
// one that goes on in new files.
namespace tessera::run {

/// Makes a checkpoint one of this deck that has no outputs yet, and returns notes on what that
/// changed. Throws InputError where GROMACS would not go on either.
std::vector<std::string> fit_to_deck(const System& system, const Settings& settings,
                                     const std::filesystem::path& path, const output::CptRun& run,
                                     output::Checkpoint& checkpoint);

/// Gives velocities that lag the half kick that brings them to the time of the positions.
void catch_up_velocities(const System& system, const Settings& settings, Simulation& simulation);

}  // namespace tessera::run
