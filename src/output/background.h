#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tessera::output {

/// Runs tasks in order on a worker thread. After a task throws, the rest are dropped and every
/// later call rethrows.
class Background {
public:
    explicit Background(int most_waiting);

    /// Finishes the waiting tasks first.
    ~Background();

    /// Blocks only while the queue is full.
    void post(std::function<void()> task);

    void wait_until_idle();

private:
    void work();
    void wait_for_fewer_than(int tasks, std::unique_lock<std::mutex>& lock);

    int most_waiting_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;  // the front one is running
    std::exception_ptr failure_;
    bool closing_ = false;
    std::thread worker_;
};

}  // namespace tessera::output
