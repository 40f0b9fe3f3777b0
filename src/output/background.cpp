#include "output/background.h"

#include "support/arithmetic.h"

namespace tessera::output {

Background::Background(int most_waiting)
    : most_waiting_(most_waiting), worker_([this] { work(); }) {}

Background::~Background() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    worker_.join();
}

void Background::wait_for_fewer_than(int tasks, std::unique_lock<std::mutex>& lock) {
    changed_.wait(lock, [&] { return size_of(tasks_) < tasks; });
    if (failure_) std::rethrow_exception(failure_);
}

void Background::post(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    wait_for_fewer_than(most_waiting_, lock);
    tasks_.push_back(std::move(task));
    changed_.notify_all();
}

void Background::wait_until_idle() {
    std::unique_lock lock(mutex_);
    wait_for_fewer_than(1, lock);
}

void Background::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
        if (tasks_.empty()) return;
        const std::function<void()> task = std::move(tasks_.front());
        lock.unlock();
        try {
            task();
            lock.lock();
            tasks_.pop_front();
        } catch (...) {
            lock.lock();
            failure_ = std::current_exception();
            tasks_.clear();
        }
        changed_.notify_all();
    }
}

}  // namespace tessera::output
