#include "testing/commands.h"

#include <sys/wait.h>

#include <cstdlib>

#include "support/format.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

/// Read before any test has used OpenCL, whose loader may cut the variable short.
const std::string opencl_drivers = [] {
    const char* drivers = std::getenv("OCL_ICD_FILENAMES");
    return drivers != nullptr ? format("env OCL_ICD_FILENAMES='{}' ", drivers) : "";
}();

}  // namespace

int Outcome::count(std::string_view text) const {
    int found = 0;
    for (auto at = output.find(text); at != output.npos; at = output.find(text, at + 1)) ++found;
    return found;
}

Outcome run_command(const std::string& command) {
    const ScratchFolder folder;
    const std::string out = folder.path() / "out";
    const std::string errors = folder.path() / "errors";
    const int status =
        std::system(format("({}) </dev/null >'{}' 2>'{}'", command, out, errors).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_file(out) + read_file(errors)};
}

std::string mpirun(int ranks) {
    // Ranks write to a terminal, where GoogleTest would put colours into the texts that tests
    // count.
    return format("GTEST_COLOR=no {}timeout 240 mpirun --allow-run-as-root --oversubscribe -np {} ",
                  opencl_drivers, ranks);
}

}  // namespace tessera::testing
