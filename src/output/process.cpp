#include "output/process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "support/compiling.h"
#include "support/stopwatch.h"

namespace tessera::output {
namespace {

const Stopwatch since_start;

}  // namespace

std::string version() {
    return TESSERA_VERSION;
}

std::string shell_word(const std::string& text) {
    if (!text.empty() && text.find_first_of(" \t\n'\"\\$`*?[]{}()<>|&;#~!") == std::string::npos)
        return text;
    std::string word = "'";
    for (const char character : text)
        word += character == '\'' ? "'\\''" : std::string(1, character);
    return word + "'";
}

std::string command_line() {
    std::string line;
    std::ifstream arguments("/proc/self/cmdline");
    for (std::string argument; std::getline(arguments, argument, '\0');) {
        line += (line.empty() ? "" : " ") + shell_word(argument);
    }
    return line;
}

double process_seconds() {
    return since_start.seconds();
}

double working_seconds() {
    return process_seconds() - Compiling::seconds();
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
