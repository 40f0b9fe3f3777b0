#pragma once

#include <future>
#include <utility>

namespace tessera::gpu {

/// A slot among the compilations that may run at once. The constructor waits for a free slot.
class BuildTurn {
public:
    BuildTurn();
    ~BuildTurn();
    BuildTurn(const BuildTurn&) = delete;
    BuildTurn& operator=(const BuildTurn&) = delete;
};

/// Starts a compilation on another thread. Stages ask for all their programs before they need any
/// kernel, so on a cold start programs are compiled side by side.
template <class Build>
auto build_in_background(Build build) {
    return std::async(std::launch::async, [build = std::move(build)] {
        const BuildTurn turn;
        return build();
    });
}

}  // namespace tessera::gpu
