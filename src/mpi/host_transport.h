#pragma once

#include "mpi/peers.h"

namespace tessera::mpi {

/// A transport in which the hosts signal, by MPI. It works on any device, and between nodes.
///
/// An MPI that takes device memory carries the bytes directly, if every rank has it. Otherwise two
/// ranks of a node copy through the same page-locked memory, and between nodes MPI carries the
/// bytes from host to host. All that has been sent when one channel receives travels in one round.
std::unique_ptr<Transport> make_host_transport(gpu::Device& device, std::shared_ptr<Peers> peers,
                                               bool is_direct = false);

}  // namespace tessera::mpi
