#pragma once

#include <chrono>

namespace tessera::mpi {

/// Where a rank's time in MPI goes.
struct MessageSeconds {
    double halos = 0;    // moving the bytes of halos
    double mesh = 0;     // moving the bytes of the mesh exchange
    double waiting = 0;  // for other ranks: to send, to take what was sent, or to join a sum
};

/// While a clock exists, its thread's time in MPI is added to `total`. A thread has at most one.
class MessageClock {
public:
    using Account = double MessageSeconds::*;

    explicit MessageClock(MessageSeconds& total) { running = &total; }
    ~MessageClock() { running = nullptr; }
    MessageClock(const MessageClock&) = delete;
    MessageClock& operator=(const MessageClock&) = delete;

    static bool is_running() { return running != nullptr; }

    /// Calls `work`, and books its time, less what nested calls have booked.
    template <class Work>
    static void book(Account account, const Work& work) {
        if (!is_running()) return work();
        const double before = unbooked_seconds();
        work();
        const double spent = unbooked_seconds() - before;
        running->*account += spent;
    }

private:
    static double unbooked_seconds() {
        const std::chrono::duration<double> now =
            std::chrono::steady_clock::now().time_since_epoch();
        return now.count() - (running->halos + running->mesh + running->waiting);
    }

    static inline thread_local MessageSeconds* running = nullptr;
};

}  // namespace tessera::mpi
