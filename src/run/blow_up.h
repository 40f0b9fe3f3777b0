#pragma once

#include <string>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"

namespace tessera::run {

/// Several lines: what happened to which atoms, the largest force in the last good frame with its
/// term, and the likely cause.
std::string explain(const System& system, const Settings& settings, const BlowUp& blow_up);

}  // namespace tessera::run
