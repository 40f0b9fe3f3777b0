#pragma once

#include <mpi.h>

#include "mpi/communicator.h"

namespace tessera::mpi {

struct Communicator::Handle {
    explicit Handle(MPI_Comm of) : ranks(of) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    MPI_Comm ranks;
    std::vector<int> neighbours;  // see find_neighbours()
};

}  // namespace tessera::mpi
