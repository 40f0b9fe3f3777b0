#pragma once

#include <atomic>
#include <thread>

#include "support/stopwatch.h"

namespace tessera {

/// Returns once `value` is no longer `seen`. The thread stays awake for a moment first, since short
/// waits come in dozens, and waking a core takes longer than they do.
inline void wait_for_change(const std::atomic<int>& value, int seen) {
    constexpr double seconds_awake = 1e-3;
    for (const Stopwatch watch; value == seen && watch.seconds() < seconds_awake;)
        std::this_thread::yield();
    value.wait(seen);
}

}  // namespace tessera
