#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "cuda/context.h"
#include "gpu/device.h"

namespace tessera::cuda {

/// Times commands in the main stream, with an event between each two.
///
/// The host takes longer to submit a small kernel than the device takes to run it. So a gated timer
/// holds the stream until a batch is queued, and the events then see the device's time alone.
class CommandTimer {
public:
    /// `overhead` is taken off every command.
    CommandTimer(const Context& context, bool gated, double overhead)
        : context_(context), gated_(gated), overhead_(overhead) {}
    ~CommandTimer();
    CommandTimer(const CommandTimer&) = delete;
    CommandTimer& operator=(const CommandTimer&) = delete;

    void time(gpu::Phase phase, const std::function<void()>& enqueue);

    /// Waits for the device, and starts afresh.
    void add_to(gpu::PhaseSeconds& seconds);

private:
    struct Interval {
        gpu::Phase phase;
        CUevent start, end;
    };

    void begin_batch();
    void open_gate();
    CUevent mark();

    const Context& context_;
    bool gated_;
    double overhead_;
    std::deque<std::atomic<bool>> gates_;  // true once open
    std::vector<Handle<CUevent>> marks_;
    std::vector<Interval> intervals_;
};

}  // namespace tessera::cuda
