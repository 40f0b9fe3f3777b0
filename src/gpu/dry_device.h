#pragma once

#include "gpu/backend.h"

namespace tessera::gpu {

/// A device that only compiles, to check kernels for hardware that is not there. Its
/// memory is on the host, and its plans are dropped once their arguments have been checked.
class DryDevice : public BackendDevice {
public:
    std::shared_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) final;
    std::shared_ptr<PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) final {
        return std::make_shared<SharedPages>(std::move(memory));
    }
    std::unique_ptr<Executable> prepare(const Plan& plan) final;
    void run(const Plan& /*plan*/) final {}
    void finish() final {}

protected:
    using BackendDevice::BackendDevice;

    /// A program whose kernels have these group sizes; zero for a kernel that it lacks.
    std::shared_ptr<Program> dry_program(const KernelSource& source,
                                         std::function<int(const std::string&)> group_size) const;

private:
    std::unique_ptr<Memory> try_allocate(std::size_t bytes) final;
};

}  // namespace tessera::gpu
