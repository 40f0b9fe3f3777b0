#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "gpu/capabilities.h"
#include "gpu/memory.h"
#include "gpu/plan.h"
#include "gpu/program.h"
#include "support/shared_memory.h"

namespace tessera::gpu {

using PhaseSeconds = std::array<double, phase_count>;

/// A plan made ready for one device.
class Executable {
public:
    virtual ~Executable() = default;

    /// Submits the work. The call blocks only at a host action.
    virtual void run() = 0;

    /// Runs the work in one lane, waits, and adds the device's time for each phase to `seconds`.
    virtual void run_timed(PhaseSeconds& seconds) = 0;
};

/// An open device, which must outlive its buffers, programs and executables.
class Device {
public:
    virtual ~Device() = default;

    virtual const DeviceInfo& info() const = 0;
    const Capabilities& capabilities() const { return info().capabilities; }

    virtual std::shared_ptr<Memory> allocate(std::size_t bytes) = 0;
    virtual std::shared_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
    virtual std::size_t peak_bytes() const = 0;

    /// Locks the pages of memory that other processes may use too, where the driver can.
    virtual std::shared_ptr<PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) = 0;

    // For memory that has an address(). Both throw if the driver cannot share it, as between two
    // cards without peer access.
    virtual MemoryName name_for_peers(const Memory& /*memory*/) { refuse_to_share(); }
    virtual std::shared_ptr<Memory> map_from_peer(const MemoryName& /*name*/,
                                                  std::size_t /*bytes*/) {
        refuse_to_share();
    }

    /// Compiles an embedded file, such as "search/prune.cl", or loads it from the cache.
    virtual std::shared_ptr<Program> compile(std::string_view file, const Constants& constants) = 0;

    /// Compiles a program that is not embedded, under `name` in build logs.
    virtual std::shared_ptr<Program> compile_text(std::string_view name, std::string_view text,
                                                  const Constants& constants) = 0;

    virtual std::unique_ptr<Executable> prepare(const Plan& plan) = 0;

    /// Submits a plan that will not be replayed.
    virtual void run(const Plan& plan) = 0;

    /// Waits for all submitted work.
    virtual void finish() = 0;

    /// wait_for_mark() waits at least for the work that was submitted before set_mark().
    virtual void set_mark() {}
    virtual void wait_for_mark() { finish(); }

private:
    [[noreturn]] void refuse_to_share() const {
        throw std::runtime_error(info().backend + " cannot share device memory between processes");
    }
};

}  // namespace tessera::gpu
