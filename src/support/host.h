#pragma once

#include <stdexcept>
#include <string>

// The machine that this process runs on.
namespace tessera {

std::string host_name();

/// The bytes that this process can still take: the least of what the machine has free, swap
/// included, and what its control group and `ulimit` leave.
double available_host_bytes();

/// Such as "7.9 GiB".
std::string memory_text(double bytes);

/// An allocation, on the host or on a device, does not fit.
class OutOfMemory : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tessera
