#pragma once

#include "engine/profile.h"
#include "engine/stages.h"

namespace tessera::engine {

/// The choices and figures of a run on devices, for its log and summary. All ranks call.
/// Only dynamics has a profile.
Description describe(const RunSetup& setup, const Stages& stages, const Profile* profile);

}  // namespace tessera::engine
