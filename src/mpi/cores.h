#pragma once

#include <vector>

namespace tessera::mpi {

/// Processors, as the operating system numbers them, in order.
using Cores = std::vector<int>;

int cores_of_machine();

/// Where this process may run. Never empty.
Cores allowed_cores();

/// Unless told otherwise, Open MPI binds a rank to one core or socket, as if it had one thread.
/// These are the launcher's cores then, and otherwise the allowed ones.
Cores usable_cores();

/// Moves every thread of this process, a driver's too.
void run_on(const Cores& cores);

}  // namespace tessera::mpi
