#pragma once

#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// Lambda, the soft core and the dH/dl output, and what state B may not change.
void validate_free_energy(const System& system, const Settings& settings, Findings& found);

}  // namespace tessera
