#include "mpi/session.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "mpi/launcher.h"
#include "mpi/mpi_handle.h"
#include "mpi/neighbours.h"
#include "support/errors.h"

// A rank that fails cannot know whether the others will. So it tells them all, unless it has been
// told itself, and waits a moment for them to fail too. The lowest rank that told speaks for all.
namespace tessera::mpi {
namespace {

using namespace std::chrono_literals;

/// Long enough for the root to write what it knows of a blow-up.
constexpr auto patience = 3s;

Communicator& all_ranks() {
    static Communicator ranks;
    return ranks;
}

/// Takes the notices that have come, and returns the lowest of their senders and `lowest`.
int lowest_sender(MPI_Comm ranks, int lowest) {
    // A probe that finds nothing may be the call that lets the next one find something.
    for (int misses = 0; misses < 100;) {
        int found = 0;
        MPI_Status notice;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks, &found, &notice);
        if (found == 0) {
            ++misses;
            continue;
        }
        MPI_Recv(nullptr, 0, MPI_BYTE, notice.MPI_SOURCE, 0, ranks, MPI_STATUS_IGNORE);
        lowest = std::min(lowest, notice.MPI_SOURCE);
    }
    return lowest;
}

void tell_everyone(MPI_Comm ranks, int count) {
    for (int peer = 0; peer < count; ++peer) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend(nullptr, 0, MPI_BYTE, peer, 0, ranks, &request);
        MPI_Request_free(&request);
    }
}

bool completes_within(std::chrono::seconds limit, MPI_Request& request) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (int done = 0; std::chrono::steady_clock::now() < deadline;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done != 0) return true;
        std::this_thread::sleep_for(1ms);
    }
    return false;
}

/// Unlike MPI_Wait, it leaves the core to others. The longer it has waited, the less often it
/// looks.
void sleep_until_complete(MPI_Request& request) {
    std::chrono::microseconds nap = 100us;
    for (int done = 0;; nap = std::min<std::chrono::microseconds>(nap + 100us, 50ms)) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done != 0) return;
        std::this_thread::sleep_for(nap);
    }
}

/// Every rank joins this reduction as it ends, well or badly. It finds the rank that speaks for all
/// that failed.
MPI_Request start_electing(int& speaker, MPI_Comm ranks) {
    MPI_Request everyone = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, ranks, &everyone);
    return everyone;
}

int status_of_speaker(int own_status, int speaker, MPI_Comm ranks) {
    MPI_Bcast(&own_status, 1, MPI_INT, speaker, ranks);
    lowest_sender(ranks, speaker);  // MPI wants no message left over
    return own_status;
}

}  // namespace

Session::Session() {
    restore_opencl_drivers();
    if (!has_fellow_ranks()) return;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    const auto handle = std::make_shared<Handle>(MPI_COMM_WORLD);
    all_ranks() = Communicator(handle);
    handle->neighbours = find_neighbours(all_ranks());
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    failures_ = Communicator(std::make_shared<Handle>(copy));
}

Session::~Session() {
    if (!world().handle_) return;
    // Open MPI may hang if one rank aborts while another is finalising.
    if (failures_.handle_) {
        const int nobody = failures_.size();
        int speaker = nobody;
        MPI_Request everyone = start_electing(speaker, failures_.handle_->ranks);
        sleep_until_complete(everyone);
        if (speaker != nobody) status_of_speaker(0, speaker, failures_.handle_->ranks);
    }
    heartbeat_.reset();
    all_ranks() = {};
    MPI_Finalize();
}

const Communicator& Session::world() {
    return all_ranks();
}

void Session::call_the_roll() {
    if (!failures_.handle_) return;
    MPI_Request everyone = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_.handle_->ranks, &everyone);
    if (!completes_within(10s, everyone))
        throw InputError("some ranks do not answer: they run different builds of Tessera");
    heartbeat_.emplace(world());
}

int Session::fail(int exit_status, const std::function<void()>& report) {
    if (!failures_.handle_) {
        report();
        return exit_status;
    }
    MPI_Comm ranks = failures_.handle_->ranks;
    const int nobody = failures_.size();
    const int me = failures_.rank();
    const bool is_early = lowest_sender(ranks, nobody) == nobody;
    if (is_early) tell_everyone(ranks, failures_.size());

    int speaker = is_early ? me : nobody;
    MPI_Request everyone = start_electing(speaker, ranks);
    if (completes_within(patience, everyone)) {
        if (speaker == me) report();
        exit_status = status_of_speaker(exit_status, speaker, ranks);
        failures_ = {};
        return exit_status;
    }
    if (is_early && lowest_sender(ranks, me) == me) {
        report();
    } else {
        std::this_thread::sleep_for(patience);  // the speaker ends the run before this is over
    }
    MPI_Abort(MPI_COMM_WORLD, exit_status);
    std::_Exit(exit_status);
}

}  // namespace tessera::mpi
