#pragma once

#include <vector>

namespace tessera::domain {

/// Processors, as the operating system numbers them, in order.
using Cores = std::vector<int>;

/// Where this process may run. Never empty.
Cores allowed_cores();

/// Moves every thread of this process, a driver's too.
void run_on(const Cores& cores);

/// Unless told otherwise, Open MPI binds a rank to one core or socket, as if it had one thread.
/// This gives the rank the launcher's cores instead. A binding that the user chose is kept.
void undo_default_binding();

}  // namespace tessera::domain
