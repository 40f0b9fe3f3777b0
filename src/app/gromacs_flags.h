#pragma once

#include <string>

#include "app/gromacs_style.h"

namespace tessera::app {

/// Throws InputError, with its counterpart, at a flag of `gmx mdrun` or `gmx grompp` that this
/// subcommand lacks. Many would otherwise pass for a short option with its value: -reprod for
/// -r eprod.
void answer_gromacs_flags(const std::string& command, const Usage& usage, const Words& words);

}  // namespace tessera::app
