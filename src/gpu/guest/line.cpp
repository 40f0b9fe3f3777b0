#include "gpu/guest/line.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "support/stopwatch.h"

namespace tessera::gpu::guest {
namespace {

/// Longer than a step's waits, and short against compiling or writing a frame.
constexpr double seconds_awake = 0.02;
constexpr std::chrono::microseconds nap{200};

}  // namespace

/// All zero at first. A long message comes in several pieces.
struct Line::Board {
    std::atomic<bool> is_hosts_turn, is_closed;
    bool has_more;
    std::size_t size;
    std::array<char, 1 << 20> piece;
};

Line::Line() : memory_(sizeof(Board)), is_host_(true) {}

Line::Line(const SharedMemory::Name& name) : memory_(name), is_host_(false) {}

Line::Board& Line::board() const {
    return *static_cast<Board*>(memory_.data());
}

void Line::send(std::string_view message) {
    Board& shared = board();
    bool has_more = false;
    do {
        shared.size = message.copy(shared.piece.data(), shared.piece.size());
        message.remove_prefix(shared.size);
        has_more = shared.has_more = !message.empty();
        pass_turn();
    } while (has_more && wait_for_turn());
}

std::optional<std::string> Line::receive() {
    const Board& shared = board();
    std::string message;
    while (wait_for_turn()) {
        message.append(shared.piece.data(), shared.size);
        if (!shared.has_more) return message;
        pass_turn();
    }
    return std::nullopt;
}

void Line::close() {
    board().is_closed = true;
}

bool Line::wait_for_turn() const {
    const Board& shared = board();
    const Stopwatch waited;
    while (!shared.is_closed && shared.is_hosts_turn != is_host_) {
        waited.seconds() < seconds_awake ? std::this_thread::yield()
                                         : std::this_thread::sleep_for(nap);
    }
    return !shared.is_closed;
}

void Line::pass_turn() {
    board().is_hosts_turn = !is_host_;
}

}  // namespace tessera::gpu::guest
