#include "gpu/background_build.h"

#include <condition_variable>
#include <mutex>

namespace tessera::gpu {
namespace {

/// Bounds the host memory that compilers take.
constexpr int most_builds_at_once = 6;

std::mutex builds_mutex;
std::condition_variable build_ended;
int running_builds = 0;

}  // namespace

BuildTurn::BuildTurn() {
    std::unique_lock lock(builds_mutex);
    build_ended.wait(lock, [] { return running_builds < most_builds_at_once; });
    ++running_builds;
}

BuildTurn::~BuildTurn() {
    const std::lock_guard lock(builds_mutex);
    --running_builds;
    build_ended.notify_one();
}

}  // namespace tessera::gpu
