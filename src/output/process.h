#pragma once

#include <cstdint>
#include <string>

namespace tessera::output {

/// Tessera's version, such as "0.1.0".
std::string version();

/// A word as a shell must be given it.
std::string shell_word(const std::string& text);

/// The arguments of this process, as a shell must be given them.
std::string command_line();

/// Wall time since this process started.
double process_seconds();

/// The same without the waits for a compiler, for speeds.
double working_seconds();

std::int64_t peak_host_bytes();

/// Prints a line on standard error, over the progress bar if there is one.
void tell(const std::string& line);

}  // namespace tessera::output
