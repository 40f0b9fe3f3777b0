#include "mpi/neighbours.h"

#include <cstdlib>
#include <optional>
#include <system_error>

#include "mpi/every_rank.h"
#include "support/shared_memory.h"

namespace tessera::mpi {
namespace {

bool succeeds(const auto& attempt) {
    try {
        attempt();
        return true;
    } catch (const std::system_error&) {
        return false;
    }
}

}  // namespace

std::vector<int> find_neighbours(const Communicator& ranks) {
    std::optional<SharedMemory> probe;
    const bool has_probe =
        std::getenv("TESSERA_NO_SHARED_MEMORY") == nullptr && succeeds([&] { probe.emplace(1); });
    const Communicator alike = ranks.on_this_node().split(int{has_probe});
    if (!has_probe) return {};
    const std::vector<SharedMemory::Name> names = from_every_rank(alike, probe->name());
    const bool maps_all = succeeds([&] {
        for (const SharedMemory::Name& name : names) SharedMemory{name};
    });
    if (alike.any(!maps_all)) return {};
    return from_every_rank(alike, ranks.rank());
}

}  // namespace tessera::mpi
