#pragma once

#include "output/cpt_reader.h"
#include "output/prefix.h"

namespace tessera::output {

/// Gives a checkpoint of GROMACS's the outputs and statistics with which a recorder appends to that
/// run's files. Returns what makes that unsafe, a line for each cause.
std::vector<std::string> adopt_outputs(const CptRun& run, const Prefix& prefix,
                                       Checkpoint& checkpoint);

}  // namespace tessera::output
