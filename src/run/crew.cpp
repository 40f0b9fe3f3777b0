#include "run/crew.h"

namespace tessera::run {

Crew::Crew(int threads) {
    for (int index = 0; threads > 1 && index < threads; ++index)
        threads_.emplace_back([this] { work(); });
}

Crew::~Crew() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    posted_.notify_all();
}

void Crew::share_out(int count, const std::function<void(int)>& task) {
    if (threads_.empty()) {
        for (int number = 0; number < count; ++number) task(number);
        return;
    }
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    begun_ = ended_ = 0;
    posted_.notify_all();
    done_.wait(lock, [&] { return ended_ == count_; });
}

void Crew::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        posted_.wait(lock, [&] { return is_closing_ || begun_ < count_; });
        if (is_closing_) return;
        const int number = begun_++;
        lock.unlock();
        (*task_)(number);
        lock.lock();
        if (++ended_ == count_) done_.notify_one();
    }
}

}  // namespace tessera::run
