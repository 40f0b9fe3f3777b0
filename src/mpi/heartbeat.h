#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "mpi/communicator.h"
#include "mpi/watchdog.h"
#include "support/shared_memory.h"

namespace tessera::mpi {

/// Ends this process when another rank of its node has been stopped or killed. MPI would wait for
/// such a rank for ever. One that is only busy keeps beating.
class Heartbeat {
public:
    /// Every rank must construct it.
    explicit Heartbeat(const Communicator& ranks);

    /// Tells the others that this rank leaves on purpose.
    ~Heartbeat();

private:
    struct Neighbour {
        int rank;
        std::unique_ptr<SharedMemory> pulse;
    };

    Watchdog::Waits beat_and_listen() const;

    std::unique_ptr<SharedMemory> pulse_;
    std::vector<Neighbour> neighbours_;
    std::optional<Watchdog> watchdog_;
};

}  // namespace tessera::mpi
