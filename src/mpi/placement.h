#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/selection.h"
#include "mpi/communicator.h"

namespace tessera::mpi {

struct Placement {
    std::unique_ptr<gpu::Device> device;  // null for the reference backend
    std::string map;                      // for the log: a line for each rank, the same on all
    std::string advice;                   // what slows the run down; empty if nothing does
};

/// Opens this rank's device. The ranks of a node share out its devices, or those that the options
/// name, and the cores of a CPU. Every rank must call.
Placement place(const gpu::DeviceOptions& options, const Communicator& ranks);

/// The GPUs that the ranks can have to themselves.
struct GpuSeats {
    int count = 0;
    std::optional<int> own;  // this rank's place among them, in the order of the ranks

    // The least that any of them has.
    int compute_units = 1;
    double memory_bytes = 0;
    bool has_mailboxes = false;  // and all are on one node
};

/// Empty if a rank has no GPU, or names a device twice. Opens nothing. Every rank must call.
std::optional<GpuSeats> seats_on_gpus(const gpu::DeviceOptions& options, const Communicator& ranks);

/// Which of a node's devices one of its ranks takes. With too few devices, neighbours share.
int device_of_rank(int rank, int rank_count, int device_count);

/// The same where ranks may see different devices. `views` has a text for each rank of the node,
/// and ranks with equal texts share out the `device_count` devices that they see.
int device_of_rank(int rank, const std::vector<std::string>& views, int device_count);

}  // namespace tessera::mpi
