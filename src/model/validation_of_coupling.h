#pragma once

#include <optional>

#include "model/box.h"
#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// Thermostats, barostats, motion removal, and restraints under a barostat.
void validate_coupling(const System& system, const Settings& settings,
                       const std::optional<Box>& box, Findings& found);

}  // namespace tessera
