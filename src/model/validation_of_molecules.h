#pragma once

#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// Whether the time step and the constraint solver suit the bonds and constraints.
void validate_molecules(const System& system, const Settings& settings, Findings& found);

}  // namespace tessera
