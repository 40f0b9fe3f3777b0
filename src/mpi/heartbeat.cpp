#include "mpi/heartbeat.h"

#include <atomic>

#include "mpi/every_rank.h"
#include "support/format.h"

namespace tessera::mpi {
namespace {

constexpr std::int64_t has_left = -1;

std::atomic_ref<std::int64_t> beats_in(const SharedMemory& pulse) {
    return std::atomic_ref(*static_cast<std::int64_t*>(pulse.data()));
}

}  // namespace

Heartbeat::Heartbeat(const Communicator& ranks) {
    if (ranks.shares_memory_with(ranks.rank()))
        pulse_ = std::make_unique<SharedMemory>(sizeof(std::int64_t));
    const auto names = from_every_rank(ranks, pulse_ ? pulse_->name() : SharedMemory::Name{});
    for (int peer = 0; peer < ranks.size(); ++peer) {
        if (peer != ranks.rank() && ranks.shares_memory_with(peer))
            neighbours_.push_back({peer, std::make_unique<SharedMemory>(names[peer])});
    }
    ranks.barrier();
    if (pulse_) watchdog_.emplace([this] { return beat_and_listen(); }, abandon_run);
}

Heartbeat::~Heartbeat() {
    watchdog_.reset();
    if (pulse_) beats_in(*pulse_) = has_left;
}

Watchdog::Waits Heartbeat::beat_and_listen() const {
    ++beats_in(*pulse_);
    Watchdog::Waits waits;
    for (const auto& [rank, pulse] : neighbours_) {
        const std::int64_t beats = beats_in(*pulse);
        if (beats != has_left)
            waits.emplace(format("rank {} has given no sign of life", rank), beats);
    }
    return waits;
}

}  // namespace tessera::mpi
