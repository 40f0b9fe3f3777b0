#pragma once

#include <mpi.h>

#include "domain/communicator.h"

namespace tessera::domain {

struct Communicator::Handle {
    explicit Handle(MPI_Comm of) : ranks(of) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    MPI_Comm ranks;
    std::vector<int> neighbours;  // see find_neighbours()
};

}  // namespace tessera::domain
