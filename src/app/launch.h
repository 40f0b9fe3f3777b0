#pragma once

#include "app/command.h"

namespace tessera::app {

/// Throws InputError unless the launcher's processes have found each other, and all are one build
/// with one command line. `command` is null after --help. Every rank must call.
void check_launch(Command* command);

}  // namespace tessera::app
