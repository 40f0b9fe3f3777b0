#pragma once

#include <string>

#include "engine/options.h"
#include "model/box.h"
#include "model/system.h"
#include "mpi/placement.h"

namespace tessera::engine {

struct GpuCount {
    int gpus = 1;
    std::string reason;  // for the log; empty if there was nothing to choose
};

/// How many of the GPUs it pays to divide a system among.
GpuCount choose_gpu_count(const System& system, const Settings& deck, const Box& box,
                          const SimulationOptions& options, const mpi::GpuSeats& seats);

}  // namespace tessera::engine
