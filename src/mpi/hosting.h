#pragma once

#include <memory>

#include "gpu/selection.h"
#include "mpi/communicator.h"

// Which ranks open a GPU themselves, and which are guests; see gpu/guest/guest_device.h.
namespace tessera::mpi {

/// The ranks that work in one process's context with this one. The first is the host. They are
/// those that have the same card, if processes take turns on it and the ranks can share memory.
/// TESSERA_GUESTS=0 turns this off, and 1 turns it on for any device. Every rank must call.
Communicator party_of(const gpu::DeviceInfo* device, const gpu::DeviceOptions& options,
                      const Communicator& ranks);

/// Every rank of the party must call.
std::unique_ptr<gpu::Device> open_for_party(const gpu::DeviceInfo& device,
                                            const gpu::DeviceOptions& options,
                                            const Communicator& party);

/// A host serves until this is called, since its guests may need it after it has failed itself.
void dismiss_guests();

}  // namespace tessera::mpi
