#pragma once

#include <string>

#include "model/settings.h"
#include "output/statistics.h"

namespace tessera::output {

/// What to tell the user if a run without noise drifts far beyond verlet-buffer-tolerance;
/// otherwise, or if the run is too short to know, nothing.
std::string drift_warning(const Settings& settings, int atoms, const Trend& conserved_energy);

}  // namespace tessera::output
