#pragma once

#include <mpi.h>

#include <vector>

namespace tessera::mpi {

/// Owns an MPI communicator, so that Communicator's users need not include mpi.h.
struct Handle {
    explicit Handle(MPI_Comm of) : ranks(of) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        int finalized = 0;
        MPI_Finalized(&finalized);
        if (ranks != MPI_COMM_WORLD && finalized == 0) MPI_Comm_free(&ranks);
    }

    MPI_Comm ranks;
    std::vector<int> neighbours;  // see find_neighbours()
};

}  // namespace tessera::mpi
