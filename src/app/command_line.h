#pragma once

#include <string>

#include "app/command.h"

namespace tessera::app {

/// What --version prints.
std::string version();

/// Fills the options of the subcommand that the arguments name and returns it, or prints help and
/// returns null. Throws InputError for bad usage.
Command* parse_command_line(int count, char** arguments);

}  // namespace tessera::app
