#pragma once

#include "gpu/device.h"
#include "mpi/session.h"

namespace tessera::testing {

/// This rank's, which main() opens.
inline gpu::Device* device = nullptr;

inline const mpi::Communicator& world() {
    return mpi::Session::world();
}

}  // namespace tessera::testing
