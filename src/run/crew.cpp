#include "run/crew.h"

#include "support/waiting.h"

namespace tessera::run {

Crew::Crew(int threads) {
    for (int index = 0; threads > 1 && index < threads; ++index)
        threads_.emplace_back([this] { work(); });
}

Crew::~Crew() {
    is_closing_ = true;
    ++postings_;
    postings_.notify_all();
}

void Crew::share_out(int count, const std::function<void(int)>& task) {
    if (threads_.empty()) {
        for (int number = 0; number < count; ++number) task(number);
        return;
    }
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    ++postings_;
    postings_.notify_all();
    for (int left = unfinished_; left > 0; left = unfinished_) wait_for_change(unfinished_, left);
}

void Crew::work() {
    for (int seen = postings_; !is_closing_; seen = postings_) {
        for (int left = unclaimed_--; left > 0; left = unclaimed_--) {
            (*task_)(count_ - left);
            if (--unfinished_ == 0) unfinished_.notify_all();
        }
        wait_for_change(postings_, seen);
    }
}

}  // namespace tessera::run
