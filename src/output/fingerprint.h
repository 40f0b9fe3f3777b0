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

/// The number of steps, the seeds and the starting state are no part of it.
Fingerprint fingerprint_of(const System& system, const Settings& settings);

bool is_checksum(const std::string& value);

/// One line for each difference. An entry that only one side has, being newer, is none.
std::vector<std::string> differences(const Fingerprint& before, const Fingerprint& now);

}  // namespace tessera::output
