#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "mpi/communicator.h"

namespace tessera::mpi {

/// A non-blocking Communicator::any(): no rank waits for another between start() and finish().
class Poll {
public:
    explicit Poll(Communicator ranks) : ranks_(std::move(ranks)), votes_(ranks_.size()) {}

    void start(bool vote) {
        own_ = static_cast<std::byte>(vote);
        std::vector<Communicator::Message> sends, receives;
        for (int peer = 0; peer < ranks_.size(); ++peer) {
            sends.push_back({peer, {&own_, 1}});
            receives.push_back({peer, {&votes_[peer], 1}});
        }
        wait_ = ranks_.start_exchange(sends, receives);
    }

    /// Whether any rank voted true.
    bool finish() {
        wait_();
        return std::ranges::max(votes_) != std::byte{0};
    }

private:
    Communicator ranks_;
    std::byte own_{};
    std::vector<std::byte> votes_;
    std::function<void()> wait_;
};

}  // namespace tessera::mpi
