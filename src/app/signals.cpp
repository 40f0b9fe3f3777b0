#include "app/signals.h"

#include <atomic>
#include <csignal>

namespace tessera::app {
namespace {

std::atomic<int> received_signal = 0;

}  // namespace

// Every call installs the handler again, since LLVM takes signals over when it compiles a kernel.
int listen_for_stop_signals() {
    struct sigaction action {};
    action.sa_handler = [](int number) { received_signal = number; };
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGTERM, SIGINT, SIGUSR1}) sigaction(number, &action, nullptr);
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails a write, as a full disk does
    return received_signal;
}

}  // namespace tessera::app
