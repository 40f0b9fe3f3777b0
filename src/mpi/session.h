#pragma once

#include <functional>
#include <optional>

#include "mpi/communicator.h"
#include "mpi/heartbeat.h"

namespace tessera::mpi {

/// This process's part in a run, from start to exit. MPI is only started under a launcher with
/// several ranks. A process has at most one session.
class Session {
public:
    Session();

    /// Sleeps until every rank has ended or failed, so a rank without work may simply end.
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    /// All ranks; without a session, this process alone.
    static const Communicator& world();

    /// Throws InputError unless every rank calls within seconds, as ranks of a build that compares
    /// nothing with the others never do. It must be the first thing that ranks do together.
    /// From then on, a rank that is stopped or killed ends the others of its node.
    void call_the_roll();

    /// Ends the run after an error on this rank. Of all ranks that fail, one calls `report`.
    /// Returns the run's exit status if every rank fails or has ended; otherwise aborts all ranks.
    int fail(int exit_status, const std::function<void()>& report);

private:
    /// Carries notices of failure, apart from the run's own messages, which may be half done.
    Communicator failures_;
    std::optional<Heartbeat> heartbeat_;
};

}  // namespace tessera::mpi
