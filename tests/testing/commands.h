#pragma once

#include <string>
#include <string_view>

namespace tessera::testing {

struct Outcome {
    int status = 0;      // as a shell reports it
    std::string output;  // standard output, then standard error

    /// How often a text occurs in the output.
    int count(std::string_view text) const;
};

/// Runs a shell command to its end.
Outcome run_command(const std::string& command);

/// The start of a command for that many ranks, on any number of cores. It ends with status 124
/// if it hangs.
std::string mpirun(int ranks);

}  // namespace tessera::testing
