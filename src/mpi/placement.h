#pragma once

#include <memory>
#include <string>

#include "gpu/selection.h"
#include "mpi/communicator.h"

namespace tessera::mpi {

struct Placement {
    std::unique_ptr<gpu::Device> device;  // null for the reference backend
    std::string map;                      // for the log: a line for each rank, the same on all
    std::string advice;                   // why the run is slower than it could be, if it is
};

/// Opens this rank's device. The ranks of a node share out its devices, or those that the options
/// name, and the cores of a CPU. Every rank must call.
Placement place(const gpu::DeviceOptions& options, const Communicator& ranks);

/// Which of a node's devices one of its ranks takes. Neighbours share one if there are too few.
int device_of_rank(int rank, int rank_count, int device_count);

}  // namespace tessera::mpi
