#include "cuda/timer.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace tessera::cuda {
namespace {

/// Well within what a stream holds before submitting to it blocks.
constexpr std::size_t commands_per_batch = 128;

/// The driver may wait for the stream in a kernel's first launch, so a gate must open by itself.
constexpr std::chrono::milliseconds longest_hold{3};

void hold_stream(void* gate) {
    const auto& is_open = *static_cast<const std::atomic<bool>*>(gate);
    const auto deadline = std::chrono::steady_clock::now() + longest_hold;
    while (!is_open && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

CommandTimer::~CommandTimer() {
    if (gates_.empty()) return;
    open_gate();
    context_.settle();
}

void CommandTimer::time(gpu::Phase phase, const std::function<void()>& enqueue) {
    if (intervals_.size() % commands_per_batch == 0) begin_batch();
    CUevent start = marks_.back().get();
    enqueue();
    intervals_.push_back({phase, start, mark()});
}

void CommandTimer::add_to(gpu::PhaseSeconds& seconds) {
    open_gate();
    context_.finish();
    for (const auto& [phase, start, end] : intervals_) {
        float milliseconds = 0;
        check(DRIVER(cuEventElapsedTime)(&milliseconds, start, end), "reading a time");
        seconds[static_cast<int>(phase)] += std::max(1e-3 * milliseconds - overhead_, 0.0);
    }
    intervals_.clear();
    marks_.clear();
    gates_.clear();
}

void CommandTimer::begin_batch() {
    open_gate();
    if (gated_) {
        check(DRIVER(cuLaunchHostFunc)(context_.stream(), hold_stream, &gates_.emplace_back(false)),
              "holding a stream");
    }
    mark();
}

void CommandTimer::open_gate() {
    if (!gates_.empty()) gates_.back() = true;
}

CUevent CommandTimer::mark() {
    CUevent event = marks_.emplace_back(make_event(CU_EVENT_DEFAULT)).get();
    check(DRIVER(cuEventRecord)(event, context_.stream()), "taking a time");
    return event;
}

}  // namespace tessera::cuda
