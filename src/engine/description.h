#pragma once

#include "engine/stages.h"

namespace tessera::engine {

/// The choices and figures of a run on devices, for its log and summary. All ranks call.
Description describe(const Blueprint& blueprint, const Stages& stages, double imbalance);

}  // namespace tessera::engine
