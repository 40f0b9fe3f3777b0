#include "mpi/route.h"

#include <algorithm>
#include <utility>

#include "gpu/growth.h"

namespace tessera::mpi {
namespace {

using gpu::Phase;
using Messages = std::vector<Communicator::Message>;

/// Where a shared leg lies in the memory of its near end.
struct Offer {
    SharedMemory::Name memory;
    std::size_t offset = 0;
};

}  // namespace

Route::Route(gpu::Device& device, Communicator ranks, Purpose purpose)
    : device_(device),
      ranks_(std::move(ranks)),
      account_(purpose == Purpose::mesh ? &MessageSeconds::mesh : &MessageSeconds::halos),
      copying_(purpose == Purpose::mesh ? Phase::mesh_copies : Phase::halos),
      is_direct_(
          !ranks_.any(!ranks_.takes_cuda_memory() || device.allocate(1)->address() == nullptr)) {}

void Route::connect(const Parts& near, const Parts& far, std::size_t item_bytes) {
    lay_out(near_, near, item_bytes);
    lay_out(far_, far, item_bytes);
    share_places();
}

Route::Way Route::way_to(int peer) const {
    if (peer == ranks_.rank()) return Way::on_device;
    if (is_direct_) return Way::direct;
    return ranks_.shares_memory_with(peer) ? Way::shared : Way::staged;
}

/// Gives the legs that go this way their offsets in host memory, and returns the bytes they take.
std::size_t Route::place_legs(End& end, Way way) {
    std::size_t bytes = 0;
    const Leg* last = nullptr;
    for (Leg& leg : end.legs) {
        if (leg.way != way) continue;
        leg.repeats = last != nullptr && last->offset == leg.offset && last->bytes == leg.bytes;
        leg.place.offset = leg.repeats ? last->place.offset : bytes;
        if (!leg.repeats) bytes += leg.bytes;
        last = &leg;
    }
    return bytes;
}

void Route::lay_out(End& end, const Parts& parts, std::size_t item_bytes) const {
    end.items = 0;
    end.legs.clear();
    for (const Part& part : parts) {
        if (part.size == 0) continue;
        end.items += part.size;
        end.legs.push_back(
            {part.peer, way_to(part.peer), part.offset * item_bytes, part.size * item_bytes});
    }
    const std::size_t staged_bytes = place_legs(end, Way::staged);
    if (staged_bytes > (end.staging ? end.staging->bytes() : 0))
        end.staging = device_.allocate_pinned(gpu::with_room_to_grow(staged_bytes));
    for (Leg& leg : end.legs) {
        if (leg.way == Way::staged) leg.place.memory = end.staging;
    }
}

void Route::share_places() {
    const std::size_t bytes = place_legs(near_, Way::shared);
    if (bytes > own_.name.bytes) {
        const auto memory = std::make_shared<SharedMemory>(gpu::with_room_to_grow(bytes));
        own_ = {memory->name(), device_.pin(memory)};
    }

    Messages sends = notices(near_), receives = notices(far_);
    std::vector<Offer> made(sends.size()), taken(receives.size());
    std::size_t index = 0;
    for (Leg& leg : near_.legs) {
        if (leg.way != Way::shared) continue;
        leg.place.memory = own_.memory;
        made[index] = {own_.name, leg.place.offset};
        sends[index].bytes = std::as_writable_bytes(std::span(&made[index], 1));
        ++index;
    }
    for (index = 0; index < taken.size(); ++index)
        receives[index].bytes = std::as_writable_bytes(std::span(&taken[index], 1));
    ranks_.exchange(sends, receives);

    auto offer = taken.begin();
    for (Leg& leg : far_.legs) {
        if (leg.way != Way::shared) continue;
        Mapping& known = of_peers_[leg.peer];
        if (known.name != offer->memory)
            known = {offer->memory, device_.pin(std::make_shared<SharedMemory>(offer->memory))};
        leg.place = {known.memory, offer->offset};
        ++offer;
    }
    // A rank must keep its shared memory open until every peer has mapped it.
    ranks_.exchange(notices(far_), notices(near_));
}

/// The legs that pass through the host, joined where they follow each other in both memories.
std::vector<Route::Leg> Route::host_copies(const End& end) {
    std::vector<Leg> copies;
    for (const Leg& leg : end.legs) {
        if (!leg.place.memory || leg.repeats) continue;
        Leg* last = copies.empty() ? nullptr : &copies.back();
        if (last != nullptr && last->place.memory == leg.place.memory &&
            last->offset + last->bytes == leg.offset &&
            last->place.offset + last->bytes == leg.place.offset) {
            last->bytes += leg.bytes;
        } else {
            copies.push_back(leg);
        }
    }
    return copies;
}

/// An empty message for each shared leg.
Messages Route::notices(const End& end) {
    Messages all;
    for (const Leg& leg : end.legs) {
        if (leg.way == Way::shared) all.push_back({leg.peer, {}});
    }
    return all;
}

Messages Route::messages(const End& end, const Array& array) {
    Messages all = notices(end);
    const auto add = [&](const Leg& leg, void* memory, std::size_t offset) {
        all.push_back({leg.peer, {static_cast<std::byte*>(memory) + offset, leg.bytes}});
    };
    for (const Leg& leg : end.legs) {
        if (leg.way == Way::direct) add(leg, array->address(), leg.offset);
        if (leg.way == Way::staged) add(leg, leg.place.memory->data(), leg.place.offset);
    }
    return all;
}

void Route::add_round(gpu::Plan& plan, const End& source, const Array& from, const End& target,
                      const Array& to, const std::function<void()>& afterwards) const {
    if (device_.capabilities().is_gpu && plan.has_postponed_work())
        plan.alongside([&] { plan.take_up_postponed_work(); });
    for (const Leg& leg : host_copies(source))
        plan.download(copying_, {from, leg.offset, leg.bytes}, leg.place);

    auto arrival = target.legs.begin();
    for (const Leg& leg : source.legs) {
        if (leg.way != Way::on_device) continue;
        arrival = std::ranges::find(arrival, target.legs.end(), Way::on_device, &Leg::way);
        plan.copy(copying_, {from, leg.offset, leg.bytes}, {to, arrival->offset, leg.bytes});
        ++arrival;
    }

    add_exchange(plan, messages(source, from), messages(target, to), afterwards);
    for (const Leg& leg : host_copies(target))
        plan.upload(copying_, leg.place, {to, leg.offset, leg.bytes});
}

void Route::add_exchange(gpu::Plan& plan, const Messages& sends, const Messages& receives,
                         const std::function<void()>& afterwards) const {
    if (sends.empty() && receives.empty() && !afterwards) return;
    if (device_.capabilities().is_gpu || !plan.has_postponed_work()) {
        plan.on_host(Phase::halos, [=, ranks = ranks_, account = account_] {
            MessageClock::book(account, [&] { ranks.exchange(sends, receives); });
            if (afterwards) afterwards();
        });
        return;
    }
    // A CPU has one lane, so its work goes between sending and receiving.
    const auto finish = std::make_shared<std::function<void()>>();
    plan.on_host(Phase::halos, [=, ranks = ranks_, account = account_] {
        MessageClock::book(account, [&] { *finish = ranks.start_exchange(sends, receives); });
    });
    plan.take_up_postponed_work();
    plan.on_host(Phase::halos, [=] {
        (*finish)();
        if (afterwards) afterwards();
    });
}

/// Tells the target that the source's device is done with the shared memory.
void Route::add_empty_round(gpu::Plan& plan, const End& source, const End& target) const {
    const Messages sends = notices(source), receives = notices(target);
    if (sends.empty() && receives.empty()) return;
    plan.on_host(Phase::halos,
                 [ranks = ranks_, sends, receives] { ranks.exchange(sends, receives); });
}

void Route::add_outward(gpu::Plan& plan, const Array& near, const Array& far,
                        const std::function<void()>& afterwards) const {
    add_round(plan, near_, near, far_, far, afterwards);
}

void Route::add_homeward(gpu::Plan& plan, const Array& near, const Array& far,
                         const std::function<void()>& afterwards) const {
    add_round(plan, far_, far, near_, near, afterwards);
}

void Route::add_delivery(gpu::Plan& plan, const Array& near, const Array& far) const {
    add_outward(plan, near, far);
    add_wait_for_readers(plan);
}

void Route::add_collection(gpu::Plan& plan, const Array& near, const Array& far) const {
    add_empty_round(plan, near_, far_);
    add_homeward(plan, near, far);
}

void Route::count(const End& end, Traffic& traffic) {
    for (const Leg& leg : end.legs) {
        if (leg.way == Way::on_device) continue;
        traffic.bytes += leg.bytes;
        ++traffic.messages;
    }
}

void Route::count(Traffic& traffic) const {
    count(near_, traffic);
    count(far_, traffic);
}

std::string_view Route::transport() const {
    if (is_direct_) return "MPI on device memory";
    int mates = 0;
    for (int peer = 0; peer < ranks_.size(); ++peer) mates += int{ranks_.shares_memory_with(peer)};
    if (mates <= 1) return "MPI through page-locked host memory";
    return mates == ranks_.size()
               ? "shared page-locked host memory"
               : "shared page-locked host memory within a node, and MPI between nodes";
}

}  // namespace tessera::mpi
