#pragma once

#include "run/context.h"

namespace tessera::run {

/// Minimises and records. The result is the lowest structure, converged or not.
Outcome minimise(const RunContext& run, Simulation& simulation, const LoopStart& start);

}  // namespace tessera::run
