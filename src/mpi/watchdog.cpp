#include "mpi/watchdog.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::mpi {
namespace {

constexpr std::chrono::duration<double> between_looks{0.25};

void watch(const std::stop_token& stop, const Watchdog::Look& look, const Watchdog::Act& act,
           double limit) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    std::map<Watchdog::Waits::value_type, double> ages;
    while (!sleep.wait_for(lock, stop, between_looks, [&] { return stop.stop_requested(); })) {
        decltype(ages) present;
        for (const auto& wait : look()) {
            present[wait] = ages[wait] + between_looks.count();
            if (present[wait] > limit) act(format("{} for {:g} s", wait.first, limit));
        }
        ages = std::move(present);
    }
}

}  // namespace

Watchdog::Watchdog(Look look, Act act)
    : thread_(watch, std::move(look), std::move(act), patience_in_seconds()) {}

double patience_in_seconds() {
    constexpr double usual = 8, least = 1;
    const char* text = std::getenv("TESSERA_PATIENCE");
    if (text == nullptr) return usual;
    char* end = nullptr;
    const double seconds = std::strtod(text, &end);
    if (*end != '\0' || !(seconds >= least))
        throw InputError(format("TESSERA_PATIENCE must be 1 or more seconds, not '{}'", text));
    return seconds;
}

void abandon_run(const std::string& complaint) {
    std::fprintf(stderr,
                 "tessera: error: %s. The run can resume from its last checkpoint. "
                 "TESSERA_PATIENCE sets the time limit.\n",
                 complaint.c_str());
    std::_Exit(1);
}

}  // namespace tessera::mpi
