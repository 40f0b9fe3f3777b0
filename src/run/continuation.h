#pragma once

#include <filesystem>
#include <string>

#include "output/checkpoint.h"

namespace tessera::run {

/// Reads what -t names. A TRR file, or a checkpoint of GROMACS's, gives a state and nothing else.
output::Checkpoint read_earlier_run(const std::filesystem::path& path);

/// Puts into the deck's state what carries over from an earlier run, and says what that was.
std::string begin_stage(const System& system, const Settings& settings,
                        const std::filesystem::path& path, output::Checkpoint earlier,
                        State& state);

}  // namespace tessera::run
