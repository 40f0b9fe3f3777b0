#pragma once

#include <vector>

namespace tessera::mpi {

/// Processors, as the operating system numbers them, in order.
using Cores = std::vector<int>;

int cores_of_machine();

/// The cores that this process is bound to. Never empty.
Cores allowed_cores();

/// Unless told otherwise, Open MPI binds a rank to one core or socket, as if it had one thread.
/// Returns the launcher's cores under that default binding, and otherwise the allowed cores.
Cores usable_cores();

/// Binds every thread of this process, a driver's too, to `cores`.
void run_on(const Cores& cores);

}  // namespace tessera::mpi
