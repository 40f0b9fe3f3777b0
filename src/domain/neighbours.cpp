#include "domain/neighbours.h"

#include <cstdlib>
#include <optional>
#include <system_error>

#include "domain/every_rank.h"
#include "support/shared_memory.h"

namespace tessera::domain {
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
    const Communicator node = ranks.on_this_node();
    std::optional<SharedMemory> probe;
    const bool has_probe =
        std::getenv("TESSERA_NO_SHARED_MEMORY") == nullptr && succeeds([&] { probe.emplace(1); });
    const std::vector<SharedMemory::Name> names =
        from_every_rank(node, probe ? probe->name() : SharedMemory::Name{});
    const bool maps_all = has_probe && succeeds([&] {
                              for (const SharedMemory::Name& name : names) SharedMemory{name};
                          });
    if (node.any(!maps_all)) return {};
    return from_every_rank(node, ranks.rank());
}

}  // namespace tessera::domain
