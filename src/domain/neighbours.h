#pragma once

#include <vector>

#include "domain/communicator.h"

namespace tessera::domain {

/// The ranks of this node, in order, if all of them can map each other's SharedMemory. None if they
/// cannot, as in a container for each rank, or if TESSERA_NO_SHARED_MEMORY is set. All must call.
std::vector<int> find_neighbours(const Communicator& ranks);

}  // namespace tessera::domain
