#pragma once

#include "run/exchange.h"
#include "run/runs.h"

namespace tessera::run {

/// Takes the runs of an ensemble to their ends, or to a stop, in rounds of a fraction of a second.
/// Between rounds it exchanges, and writes checkpoints. It has failed if any run has. `pacing`
/// gives the wall times and the signals. Every rank calls.
Outcome drive(Runs& runs, const RunOptions& pacing, Exchange* exchange = nullptr);

}  // namespace tessera::run
