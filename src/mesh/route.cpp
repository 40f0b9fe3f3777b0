#include "mesh/route.h"

#include "domain/message_clock.h"

namespace tessera::mesh {

void Route::connect(const std::vector<Part>& near, const std::vector<Part>& far) {
    lay_out(near_, near);
    lay_out(far_, far);
}

void Route::lay_out(End& end, const std::vector<Part>& parts) const {
    end.size = 0;
    for (const Part& part : parts) end.size += part.size;
    if (end.size > end.capacity) {
        end.capacity = with_room_to_grow(end.size);
        end.staging = {domain_.device, end.capacity};
    }
    end.messages.clear();
    for (const Part& part : parts) {
        if (part.size == 0) continue;
        end.messages.push_back({part.peer, std::as_writable_bytes(end.staging.values().subspan(
                                               part.offset, part.size))});
    }
}

void Route::add_round(gpu::Plan& plan, const End& source, const Array& from, const End& target,
                      const Array& to, const std::function<void()>& afterwards) const {
    if (source.size + target.size == 0 && !afterwards) return;
    if (source.size > 0) {
        plan.download(gpu::Phase::halos, {from, 0, source.size * sizeof(float)},
                      source.staging.from());
    }
    plan.on_host(gpu::Phase::halos, [ranks = domain_.ranks, source, target, afterwards] {
        domain::MessageClock::book(&domain::MessageSeconds::mesh,
                                   [&] { ranks.exchange(source.messages, target.messages); });
        if (afterwards) afterwards();
    });
    if (target.size > 0) {
        plan.upload(gpu::Phase::halos, target.staging.from(), {to, 0, target.size * sizeof(float)});
    }
}

void Route::count(Traffic& traffic) const {
    for (const End* end : {&near_, &far_}) {
        for (const domain::Communicator::Message& message : end->messages) {
            if (message.peer == domain_.ranks.rank()) continue;
            traffic.bytes += message.bytes.size();
            ++traffic.messages;
        }
    }
}

}  // namespace tessera::mesh
