#pragma once

#include "run/context.h"

namespace tessera::run {

/// Minimises and records. The result is the lowest structure, converged or not.
Standing minimise(const RunContext& run, Simulation& simulation, const LoopStart& start);

}  // namespace tessera::run
