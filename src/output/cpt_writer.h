#pragma once

#include <string>

#include "model/settings.h"
#include "model/system.h"
#include "output/checkpoint.h"
#include "output/frame.h"

namespace tessera::output {

/// A checkpoint in the format of GROMACS 2018, which every later version reads. Tessera's own
/// follows its last word, where GROMACS does not look. `whole` has the checkpoint's atoms with
/// molecules made whole, and `part` counts the processes that have taken the run so far.
std::string encode_cpt(const System& system, const Settings& settings, const Checkpoint& checkpoint,
                       const Frame& whole, int part);

}  // namespace tessera::output
