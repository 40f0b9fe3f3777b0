#include "mpi/peers.h"

#include <algorithm>
#include <map>
#include <utility>

#include "gpu/growth.h"
#include "mpi/every_rank.h"
#include "support/arithmetic.h"

namespace tessera::mpi {
namespace {

/// A rank writes round n + 2 only after its peers have sent n + 1, and so have read n.
constexpr int buffers = 2;

/// Each count of rounds has a cache line to itself.
constexpr std::size_t counter_bytes = 128;

/// CUDA cuts smaller allocations from blocks of this size, and shares only whole blocks.
constexpr std::size_t device_block = 2 << 20;

/// What a rank tells all others of its memory.
struct Notice {
    SharedMemory::Name on_host;
    gpu::MemoryName on_device{};
    std::size_t bytes = 0, stride = 0;
    int generation = 0;
};

/// Where a leg lies in the memory of the rank that keeps it.
struct Offer {
    std::size_t peer, offset;
};

class NodeDepot final : public Depot {
public:
    NodeDepot(gpu::Device& device, Communicator ranks, Way shared, std::size_t alignment)
        : device_(device), ranks_(std::move(ranks)), shared_(shared), alignment_(alignment) {}

    std::vector<Link> arrange(Legs& sent, Legs& received) override {
        device_.finish();
        const Region former = own_;  // peers may still be using it
        const bool receiver_keeps = shared_ == Way::device_memory;
        std::string trouble = attempt([&] { place_own_legs(sent, received); });

        std::vector<Offer> offers;
        for (const Leg* leg : going(receiver_keeps ? received : sent, {shared_}))
            offers.push_back({static_cast<std::size_t>(leg->peer), leg->place.offset});
        const std::vector<Notice> notices = from_every_rank(ranks_, notice_);
        const auto all_offers = ranks_.all_gather(std::as_bytes(std::span(offers)));

        const std::vector<int> peers = peers_by(shared_, sent, received);
        if (trouble.empty()) trouble = attempt([&] { map_memories(peers, notices); });
        // This also keeps every memory open until its peers have mapped it.
        if (ranks_.any(!trouble.empty()))
            throw std::runtime_error(std::ranges::max(texts_of_every_rank(ranks_, trouble)));

        std::vector<Link> links;
        for (const int peer : peers) {
            const Region& region = mapped_.at(peer).region;
            take_offers(receiver_keeps ? sent : received, peer, values_in<Offer>(all_offers[peer]),
                        {region, 0, notices[peer].stride, buffers});
            links.push_back(
                {peer, {region, counter_bytes * ranks_.rank()}, {own_, counter_bytes * peer}});
        }
        return links;
    }

private:
    struct Mapping {
        int generation = 0;
        Region region;
    };

    static std::string attempt(const std::function<void()>& work) {
        try {
            work();
            return "";
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    }

    void place_own_legs(Legs& sent, Legs& received) {
        const std::vector<Leg*> outgoing = going(sent, {Way::host_memory, Way::staged});
        const std::vector<Leg*> incoming = going(received, {Way::device_memory, Way::staged});
        const std::size_t start = counter_bytes * ranks_.size();
        const std::size_t middle = line_up(outgoing, start, alignment_, true);
        notice_.stride = line_up(incoming, middle, alignment_, false) - start;
        const std::size_t needed = start + buffers * notice_.stride;
        if (needed > own_.bytes()) allocate(gpu::with_room_to_grow(needed));
        for (const std::vector<Leg*>* legs : {&outgoing, &incoming}) {
            for (Leg* leg : *legs) leg->place = {own_, leg->place.offset, notice_.stride, buffers};
        }
    }

    void allocate(std::size_t bytes) {
        if (shared_ == Way::device_memory) {
            own_ = {.on_device = device_.allocate(round_up(bytes, device_block))};
            notice_.on_device = device_.name_for_peers(*own_.on_device);
            device_.finish();  // its counts must be zero before a peer raises one
        } else if (ranks_.shares_memory_with(ranks_.rank())) {
            const auto memory = std::make_shared<SharedMemory>(bytes);
            notice_.on_host = memory->name();
            own_ = {.on_host = device_.pin(memory)};
        } else {
            own_ = {.on_host = device_.allocate_pinned(bytes)};
        }
        notice_.bytes = own_.bytes();
        ++notice_.generation;
    }

    void map_memories(const std::vector<int>& peers, const std::vector<Notice>& notices) {
        std::erase_if(mapped_, [&](const auto& known) {
            return known.second.generation != notices[known.first].generation;
        });
        for (const int peer : peers) {
            if (mapped_.contains(peer)) continue;
            const Notice& notice = notices[peer];
            Region region;
            if (shared_ == Way::device_memory) {
                region.on_device = device_.map_from_peer(notice.on_device, notice.bytes);
            } else {
                region.on_host = device_.pin(std::make_shared<SharedMemory>(notice.on_host));
            }
            mapped_[peer] = {notice.generation, region};
        }
    }

    void take_offers(Legs& legs, int peer, std::vector<Offer> offers, const Place& place) const {
        std::erase_if(offers,
                      [&](Offer offer) { return std::cmp_not_equal(offer.peer, ranks_.rank()); });
        std::size_t next = 0;
        for (Leg* leg : going(legs, {shared_})) {
            if (leg->peer != peer) continue;
            leg->place = place;
            leg->place.offset = offers.at(next++).offset;
        }
    }

    gpu::Device& device_;
    Communicator ranks_;
    Way shared_;
    std::size_t alignment_;
    Region own_;
    Notice notice_;
    std::map<int, Mapping> mapped_;
};

}  // namespace

std::unique_ptr<Depot> Peers::make_depot(gpu::Device& device, Way shared, std::size_t alignment) {
    return std::make_unique<NodeDepot>(device, ranks, shared, alignment);
}

}  // namespace tessera::mpi
