#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/system.h"

namespace tessera::output {

/// What must not change when a run is resumed: settings as text under their mdp names, and parts of
/// the system as checksums. Checkpoints store it, so an entry never changes its name or its form.
using Fingerprint = std::map<std::string, std::string>;

Fingerprint fingerprint_of(const System& system);

/// Of the settings it has those that list_settings() marks as fixed.
Fingerprint fingerprint_of(const System& system, const Settings& settings);

/// One line for each entry that differs or that one side lacks, unless an earlier version could not
/// have recorded it.
std::vector<std::string> differences(const Fingerprint& before, const Fingerprint& now);

/// Gives each coupling interval that the deck leaves open the value that its run began with, which
/// another version may have chosen. Returns a line for each that it changes.
std::vector<std::string> keep_open_intervals(const Fingerprint& before, Settings& settings);

}  // namespace tessera::output
