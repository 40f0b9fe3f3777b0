#pragma once

#include <optional>
#include <string>

#include "engine/options.h"
#include "model/box.h"
#include "model/system.h"
#include "mpi/communicator.h"

namespace tessera::run {

struct WorkingRanks {
    std::optional<mpi::Communicator> ranks;  // empty on a rank that has nothing to do
    std::string note;                        // why some have not; empty if all work
};

/// One rank works on each GPU that pays, and the first rank always does. All work on CPUs, if a
/// device is named twice, and with --pme-ranks. Every rank must call.
WorkingRanks choose_working_ranks(const System& system, const Settings& settings, const Box& box,
                                  const engine::SimulationOptions& options,
                                  const mpi::Communicator& all);

}  // namespace tessera::run
