#pragma once

#include <vector>

#include "mpi/communicator.h"

namespace tessera::mpi {

/// The ranks of this node, in order, if all of them can map each other's SharedMemory, and none if
/// they cannot, as in a container for each. A rank with TESSERA_NO_SHARED_MEMORY set is nobody's
/// neighbour. Every rank must call.
std::vector<int> find_neighbours(const Communicator& ranks);

}  // namespace tessera::mpi
