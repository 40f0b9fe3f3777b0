#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace tessera::run {

/// Threads that share out numbered tasks. They are kept between calls, since an exchange of
/// replicas makes several in a millisecond.
class Crew {
public:
    /// A crew of one is the calling thread.
    explicit Crew(int threads);
    ~Crew();

    /// Calls `task`, which must not throw, with each number below `count`, and waits for all.
    void share_out(int count, const std::function<void(int)>& task);

private:
    void work();

    const std::function<void(int)>* task_ = nullptr;
    int count_ = 0;
    std::atomic<int> unclaimed_ = 0, unfinished_ = 0;
    std::atomic<int> postings_ = 0;  // changes whenever the threads have news
    std::atomic<bool> is_closing_ = false;
    std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace tessera::run
