#include "app/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace tessera::app {
namespace {

std::atomic<int> received_signal = 0;

void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGTERM, SIGINT, SIGUSR1}) sigaction(number, &action, nullptr);
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails a write, as a full disk does
}

}  // namespace

void exit_on_stop_signals() {
    handle_stop_signals([](int) {
        constexpr std::string_view text =
            "tessera: error: stopped by a signal before the first step\n";
        [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
        _exit(1);
    });
}

// Every call installs the handler again, since LLVM takes signals over when it compiles a kernel.
int listen_for_stop_signals() {
    handle_stop_signals([](int number) { received_signal = number; });
    return received_signal;
}

}  // namespace tessera::app
