#pragma once

#include <vector>

#include "domain/communicator.h"

namespace tessera::domain {

/// The ranks of this node, in order, if all of them can map each other's SharedMemory, and none if
/// they cannot, as in a container for each. A rank with TESSERA_NO_SHARED_MEMORY set is nobody's
/// neighbour. All must call.
std::vector<int> find_neighbours(const Communicator& ranks);

}  // namespace tessera::domain
