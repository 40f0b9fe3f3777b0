#include "support/compiling.h"

#include <unistd.h>

#include <cstdio>
#include <mutex>

#include "support/format.h"
#include "support/stopwatch.h"

namespace tessera {
namespace {

/// Finding a whole deck's kernels in PoCL's cache takes about a second.
constexpr double seconds_without_explanation = 3;

struct Waits {
    std::mutex mutex;
    int threads = 0;
    Stopwatch since_first;
    double seconds = 0;
    bool has_line_to_give = false, is_on_terminal = false;
} waits;

}  // namespace

Compiling::Compiling(std::string_view what) {
    const std::lock_guard lock(waits.mutex);
    if (waits.threads++ == 0) waits.since_first = {};
    if (waits.is_on_terminal) {
        std::fputs(format("\r\033[KCompiling {}", what).c_str(), stderr);
    } else if (waits.has_line_to_give && waits.seconds > seconds_without_explanation) {
        std::fputs("Compiling kernels, which later runs of this deck will find ready.\n", stderr);
        waits.has_line_to_give = false;
    }
}

Compiling::~Compiling() {
    const std::lock_guard lock(waits.mutex);
    if (--waits.threads > 0) return;
    waits.seconds += waits.since_first.seconds();
    if (waits.is_on_terminal) std::fputs("\r\033[K", stderr);
}

void Compiling::show_to_user() {
    const std::lock_guard lock(waits.mutex);
    waits.has_line_to_give = true;
    waits.is_on_terminal = isatty(STDERR_FILENO) != 0;
}

double Compiling::seconds() {
    const std::lock_guard lock(waits.mutex);
    return waits.seconds;
}

}  // namespace tessera
