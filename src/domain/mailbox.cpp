#include "domain/mailbox.h"

#include <numeric>
#include <utility>

#include "domain/message_clock.h"
#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

std::vector<Communicator::Message> messages_in(void* memory, const Parcels& parcels,
                                               std::size_t item_bytes) {
    std::vector<Communicator::Message> messages;
    auto* next = static_cast<std::byte*>(memory);
    for (const Parcel& parcel : parcels) {
        messages.push_back({parcel.peer, {next, parcel.items * item_bytes}});
        next += parcel.items * item_bytes;
    }
    return messages;
}

}  // namespace

Parcels parcels_of(const std::vector<int>& counts) {
    Parcels parcels;
    for (int peer = 0; peer < size_of(counts); ++peer) {
        if (counts[peer] > 0) parcels.push_back({peer, counts[peer]});
    }
    return parcels;
}

int items_in(const Parcels& parcels) {
    int items = 0;
    for (const Parcel& parcel : parcels) items += parcel.items;
    return items;
}

std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    return starts;
}

Mailbox::Mailbox(gpu::Device& device, Communicator ranks)
    : device_(device),
      ranks_(std::move(ranks)),
      outbox_(device, 1),
      inbox_(device, 1),
      staged_outbox_(device, 1),
      staged_inbox_(device, 1),
      direct_(outbox_.memory()->address() != nullptr && ranks_.takes_cuda_memory()) {}

void Mailbox::reserve(std::size_t outgoing_bytes, std::size_t incoming_bytes) {
    make_room(device_, outbox_, outgoing_bytes);
    make_room(device_, inbox_, incoming_bytes);
    if (direct_) return;
    if (staged_outbox_.values().size() < outbox_.size()) staged_outbox_ = {device_, outbox_.size()};
    if (staged_inbox_.values().size() < inbox_.size()) staged_inbox_ = {device_, inbox_.size()};
}

void Mailbox::add_exchange(gpu::Plan& plan, const Parcels& outgoing, const Parcels& incoming,
                           std::size_t item_bytes) const {
    using gpu::Phase;
    if (outgoing.empty() && incoming.empty()) return;
    void* const from = direct_ ? outbox_.memory()->address() : staged_outbox_.values().data();
    void* const to = direct_ ? inbox_.memory()->address() : staged_inbox_.values().data();
    if (!direct_ && !outgoing.empty())
        plan.download(Phase::halos, outbox_.range(0, items_in(outgoing) * item_bytes),
                      staged_outbox_.from());
    plan.on_host(Phase::halos, [ranks = ranks_, sends = messages_in(from, outgoing, item_bytes),
                                receives = messages_in(to, incoming, item_bytes)] {
        MessageClock::book(&MessageSeconds::halos, [&] { ranks.exchange(sends, receives); });
    });
    if (!direct_ && !incoming.empty())
        plan.upload(Phase::halos, staged_inbox_.from(),
                    inbox_.range(0, items_in(incoming) * item_bytes));
}

}  // namespace tessera::domain
