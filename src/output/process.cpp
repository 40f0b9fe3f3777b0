#include "output/process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "support/stopwatch.h"

namespace tessera::output {
namespace {

const Stopwatch since_start;

}  // namespace

std::string version() {
    return TESSERA_VERSION;
}

double process_seconds() {
    return since_start.seconds();
}

std::int64_t peak_host_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

void tell(const std::string& line) {
    std::fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", line.c_str());
}

}  // namespace tessera::output
