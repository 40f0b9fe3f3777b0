#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <thread>

namespace tessera::mpi {

/// A thread that puts a time limit on waiting for other ranks. It counts its own looks and not the
/// clock, so a job that is suspended as a whole goes on afterwards.
class Watchdog {
public:
    /// What is being waited for, in words, with a number that changes when there is progress.
    using Waits = std::set<std::pair<std::string, std::int64_t>>;
    using Look = std::function<Waits()>;
    using Act = std::function<void(const std::string& complaint)>;

    Watchdog(Look look, Act act);

private:
    std::jthread thread_;
};

/// How long a wait may last: TESSERA_PATIENCE, or 8 s. Throws InputError for a bad value.
double patience_in_seconds();

/// Ends the process at once, as a kill would, since its device or MPI will never return. The
/// launcher then ends the other ranks.
[[noreturn]] void abandon_run(const std::string& complaint);

}  // namespace tessera::mpi
