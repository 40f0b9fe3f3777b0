#include "output/process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace tessera::output {
namespace {

const auto process_start = std::chrono::steady_clock::now();

}  // namespace

std::string version() {
    return TESSERA_VERSION;
}

double process_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - process_start).count();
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
