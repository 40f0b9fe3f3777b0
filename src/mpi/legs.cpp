#include "mpi/legs.h"

#include <algorithm>
#include <bit>
#include <set>

#include "support/arithmetic.h"

namespace tessera::mpi {

std::size_t Region::bytes() const {
    return on_device ? on_device->bytes() : on_host ? on_host->bytes() : 0;
}

std::int64_t Region::address(std::size_t offset) const {
    return std::bit_cast<std::int64_t>(on_device ? on_device->address() : on_host->address()) +
           static_cast<std::int64_t>(offset);
}

Legs legs_of(const Parts& parts, std::size_t item_bytes,
             const std::function<Way(int peer, std::size_t bytes)>& way_to) {
    Legs legs;
    for (const Part& part : parts) {
        const std::size_t bytes = part.size * item_bytes;
        if (bytes > 0)
            legs.push_back({part.peer, way_to(part.peer, bytes), part.offset * item_bytes, bytes});
    }
    return legs;
}

std::vector<Leg*> going(Legs& legs, std::initializer_list<Way> ways) {
    std::vector<Leg*> chosen;
    for (Leg& leg : legs) {
        if (std::ranges::count(ways, leg.way) > 0) chosen.push_back(&leg);
    }
    return chosen;
}

std::vector<int> peers_by(Way way, const Legs& sent, const Legs& received) {
    std::set<int> peers;
    for (const Legs* legs : {&sent, &received}) {
        for (const Leg& leg : *legs) {
            if (leg.way == way) peers.insert(leg.peer);
        }
    }
    return {peers.begin(), peers.end()};
}

std::size_t line_up(const std::vector<Leg*>& legs, std::size_t start, std::size_t alignment,
                    bool shares_repeats) {
    const Leg* last = nullptr;
    for (Leg* leg : legs) {
        const bool repeats = shares_repeats && last != nullptr && last->offset == leg->offset &&
                             last->bytes == leg->bytes;
        leg->place.offset = repeats ? last->place.offset : start;
        if (!repeats) start += round_up(leg->bytes, alignment);
        last = leg;
    }
    return start;
}

Traffic traffic_of(const Legs& received) {
    Traffic traffic;
    for (const Leg& leg : received) {
        if (leg.way != Way::own) traffic = traffic + Traffic{leg.bytes, 1};
    }
    return traffic;
}

}  // namespace tessera::mpi
