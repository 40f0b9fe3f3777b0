#pragma once

#include <functional>
#include <string>

#include "gpu/kernel_cache.h"
#include "mpi/placement.h"

// Catches a driver that miscompiles or misruns kernels, before a run is spoilt.
namespace tessera::check {

struct Verdict {
    bool passed = false;
    std::string report;  // the comparison with the reference, or the error that came instead
};

/// Runs a small built-in system on the device and on the reference.
Verdict check_device(gpu::Device& device);

/// The devices that have passed with their present driver, options and kernels. A device that
/// failed is checked again at its next use, since the cause may be gone.
class PassedChecks {
public:
    /// In `$XDG_CACHE_HOME/tessera/checks`, or under `~/.cache`.
    PassedChecks();
    explicit PassedChecks(std::string folder) : entries_(std::move(folder)) {}

    bool has(const gpu::DeviceInfo& device) const;
    void record(const gpu::DeviceInfo& device, bool passed) const;

private:
    gpu::KernelCache entries_;
};

using Place = std::function<mpi::Placement(const gpu::DeviceOptions&)>;

/// Calls `place`, and checks each device on its first use. If a device fails, all ranks turn to
/// the plain kernels, and if those fail too, to the next device, with a warning. If there is none,
/// or the device was named, all ranks throw. Every rank must call.
mpi::Placement place_checked(const Place& place, gpu::DeviceOptions options,
                             const mpi::Communicator& ranks, const PassedChecks& passed = {});

}  // namespace tessera::check
