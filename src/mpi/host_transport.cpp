#include "mpi/host_transport.h"

#include <algorithm>
#include <utility>

#include "mpi/message_clock.h"

namespace tessera::mpi {
namespace {

using Messages = Peers::Messages;
using Array = Channel::Array;
using CopyWay = gpu::Plan::LateCopies::Way;

/// MPI carries smaller parts even within a node. They then lie side by side, and one upload takes
/// the place of one from each peer's memory.
constexpr std::size_t fewest_shared_bytes = 16 << 10;

/// The legs that pass through the host, joined where they follow each other in both memories.
Legs host_copies(const Legs& legs) {
    Legs copies;
    for (const Leg& leg : legs) {
        if (!leg.place.region.on_host) continue;
        Leg* last = copies.empty() ? nullptr : &copies.back();
        const auto lies_at = [&](std::size_t distance) {
            return last->place.region.on_host == leg.place.region.on_host &&
                   last->offset + distance == leg.offset &&
                   last->place.offset + distance == leg.place.offset;
        };
        if (last != nullptr && lies_at(last->bytes)) {
            last->bytes += leg.bytes;
        } else if (last == nullptr || !lies_at(0)) {
            copies.push_back(leg);
        }
    }
    return copies;
}

class HostChannel;

/// What a channel has sent, and no host action of the plan carries yet.
struct Sending {
    HostChannel* channel;
    Array from, to;
};

class HostTransport final : public Transport {
public:
    HostTransport(gpu::Device& on_device, std::shared_ptr<Peers> with, bool is_direct)
        : device(on_device), peers(std::move(with)), is_direct_(is_direct) {
        description = describe();
    }

    std::unique_ptr<Channel> make_channel(Purpose purpose) override;

    Way way_to(int peer, std::size_t bytes) const {
        if (peer == peers->ranks.rank()) return Way::own;
        if (is_direct_) return Way::direct;
        const bool shares = peers->ranks.shares_memory_with(peer) && bytes >= fewest_shared_bytes;
        return shares ? Way::host_memory : Way::staged;
    }

    /// Carries all that is waiting.
    void add_exchange(gpu::Plan& plan, Purpose purpose);

    gpu::Device& device;
    std::shared_ptr<Peers> peers;
    std::vector<Sending> waiting;

private:
    std::string describe() const {
        if (is_direct_) return "MPI on device memory";
        const Communicator& ranks = peers->ranks;
        int mates = 0;
        for (int peer = 0; peer < ranks.size(); ++peer)
            mates += int{ranks.shares_memory_with(peer)};
        if (mates <= 1) return "MPI through page-locked host memory";
        return mates == ranks.size()
                   ? "shared page-locked host memory"
                   : "shared page-locked host memory within a node, and MPI between nodes";
    }

    bool is_direct_;
};

class HostChannel final : public Channel {
public:
    HostChannel(HostTransport& transport, Transport::Purpose purpose)
        : transport_(transport),
          purpose_(purpose),
          phase_(phase_of(purpose)),
          depot_(transport.peers->make_depot(transport.device, Way::host_memory, 1)) {}

    void connect(const Parts& sent, const Parts& received, std::size_t item_bytes) override {
        const auto way_to = std::bind_front(&HostTransport::way_to, &transport_);
        downloads_ = uploads_ = {};
        sent_ = legs_of(sent, item_bytes, way_to);
        received_ = legs_of(received, item_bytes, way_to);
        links_ = depot_->arrange(sent_, received_);
        downloads_ = host_copies(sent_);
        uploads_ = host_copies(received_);
    }

    void add_send(gpu::Plan& plan, const Array& from, const Array& to) override {
        plan.copy_late(phase_, CopyWay::out, [this, from, to](gpu::Plan& copies) {
            ++round_;
            for (const Leg& leg : downloads_)
                copies.download(phase_, {from, leg.offset, leg.bytes}, host_range(leg));
            add_own_copies(copies, from, to);
        });
        transport_.waiting.push_back({this, from, to});
        to_ = to;
    }

    void add_receive(gpu::Plan& plan) override {
        if (std::ranges::count(transport_.waiting, this, &Sending::channel) > 0)
            transport_.add_exchange(plan, purpose_);
        plan.copy_late(phase_, CopyWay::in,
                       [this, to = std::exchange(to_, nullptr)](gpu::Plan& copies) {
                           for (const Leg& leg : uploads_)
                               copies.upload(phase_, host_range(leg), {to, leg.offset, leg.bytes});
                       });
    }

    Traffic traffic() const override { return traffic_of(received_); }

    void list_messages(const Sending& sending, Messages& sends, Messages& receives) const {
        list_messages(sent_, sending.from, sends);
        list_messages(received_, sending.to, receives);
    }

private:
    gpu::HostRange host_range(const Leg& leg) const {
        return {leg.place.region.on_host, leg.place.offset_in_round(round_)};
    }

    void add_own_copies(gpu::Plan& copies, const Array& from, const Array& to) {
        const std::vector<Leg*> sources = going(sent_, {Way::own});
        const std::vector<Leg*> targets = going(received_, {Way::own});
        for (std::size_t index = 0; index < sources.size(); ++index) {
            copies.copy(phase_, {from, sources[index]->offset, sources[index]->bytes},
                        {to, targets.at(index)->offset, targets[index]->bytes});
        }
    }

    /// An empty message tells a peer that this rank has written one round, and read the last.
    void list_messages(const Legs& legs, const Array& array, Messages& messages) const {
        for (const Link& link : links_) messages.push_back({link.peer, {}});
        const auto add = [&](const Leg& leg, void* memory, std::size_t offset) {
            messages.push_back({leg.peer, {static_cast<std::byte*>(memory) + offset, leg.bytes}});
        };
        for (const Leg& leg : legs) {
            if (leg.way == Way::direct) add(leg, array->address(), leg.offset);
            if (leg.way == Way::staged)
                add(leg, leg.place.region.on_host->data(), leg.place.offset_in_round(round_));
        }
    }

    HostTransport& transport_;
    Transport::Purpose purpose_;
    gpu::Phase phase_;
    std::unique_ptr<Depot> depot_;
    Legs sent_, received_, downloads_, uploads_;
    std::vector<Link> links_;
    std::int64_t round_ = 0;
    Array to_;  // while a round is being recorded
};

std::unique_ptr<Channel> HostTransport::make_channel(Purpose purpose) {
    return std::make_unique<HostChannel>(*this, purpose);
}

void HostTransport::add_exchange(gpu::Plan& plan, Purpose purpose) {
    const auto with_messages = [purpose, all = std::exchange(waiting, {})](const auto& exchange) {
        Messages sends, receives;
        for (const Sending& each : all) each.channel->list_messages(each, sends, receives);
        MessageClock::book(
            purpose == Purpose::mesh ? &MessageSeconds::mesh : &MessageSeconds::halos,
            [&] { exchange(sends, receives); });
    };
    const bool is_gpu = device.capabilities().is_gpu;
    if (is_gpu && plan.has_postponed_work()) {
        plan.alongside([&] { plan.take_up_postponed_work(); });
    } else if (plan.has_postponed_work()) {
        // A CPU has one lane, so its work goes between sending and receiving.
        const auto finish = std::make_shared<std::function<void()>>();
        plan.on_host(gpu::Phase::halos, [=, this] {
            with_messages([&](const Messages& sends, const Messages& receives) {
                *finish = peers->start_exchange(sends, receives);
            });
        });
        plan.take_up_postponed_work();
        return plan.on_host(gpu::Phase::halos, [finish] { (*finish)(); });
    }
    plan.on_host(gpu::Phase::halos,
                 [=, this] { with_messages(std::bind_front(&Peers::exchange, peers)); });
}

}  // namespace

std::unique_ptr<Transport> make_host_transport(gpu::Device& device, std::shared_ptr<Peers> peers,
                                               bool is_direct) {
    return std::make_unique<HostTransport>(device, std::move(peers), is_direct);
}

}  // namespace tessera::mpi
