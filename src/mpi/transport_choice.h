#pragma once

#include <string_view>

#include "mpi/peers.h"

namespace tessera::mpi {

/// The transports, the fastest first, as TESSERA_TRANSPORT names them.
inline constexpr std::array<std::string_view, 4> transport_names = {
    "device-mailboxes", "host-mailboxes", "device-mpi", "host-mpi"};

/// Without a trial.
std::unique_ptr<Transport> make_transport(std::string_view name, gpu::Device& device,
                                          std::shared_ptr<Peers> peers);

/// The fastest transport that suits the ranks and carries a known pattern correctly, or the one
/// that TESSERA_TRANSPORT names. Its description says why faster ones were passed over. Every rank
/// must call.
std::unique_ptr<Transport> choose_transport(gpu::Device& device, const Communicator& ranks);

/// Sends a pattern between all ranks for some rounds. Returns whether all of it arrived here.
bool carries_pattern(Transport& transport, gpu::Device& device, int rank, int rank_count);

}  // namespace tessera::mpi
