#pragma once

#include <array>
#include <memory>

#include "cuda/api.h"
#include "gpu/memory.h"
#include "gpu/plan.h"
#include "support/shared_memory.h"

namespace tessera::cuda {

struct Destroyer {
    void operator()(CUstream stream) const { DRIVER(cuStreamDestroy)(stream); }
    void operator()(CUevent event) const { DRIVER(cuEventDestroy)(event); }
    void operator()(CUgraph graph) const { DRIVER(cuGraphDestroy)(graph); }
    void operator()(CUgraphExec graph) const { DRIVER(cuGraphExecDestroy)(graph); }
};

template <class Object>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Destroyer>;

Handle<CUevent> make_event(CUevent_flags flags);

/// A device's context and streams. Between plans, all work is in the main stream.
class Context {
public:
    Context(CUdevice device, int architecture);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// Precedes other driver calls, as the thread may have used another device since.
    void activate() const;

    CUstream stream(gpu::Lane lane = gpu::Lane::main) const {
        return streams_[static_cast<int>(lane)].get();
    }

    /// What comes next in the second lane waits for all that is in the first.
    void order_lanes(gpu::Lane first, gpu::Lane second) const;

    /// Whether a kernel may be launched while the one before it ends.
    bool starts_kernels_early() const { return starts_kernels_early_; }

    void finish(gpu::Lane lane = gpu::Lane::main) const;

    /// Waits until nothing is in use, and cannot fail: for destructors.
    void settle() const noexcept;

private:
    CUdevice device_;
    CUcontext context_ = nullptr;
    std::array<Handle<CUstream>, gpu::lane_count> streams_;
    Handle<CUevent> ordering_;
    bool starts_kernels_early_;
};

CUdeviceptr address_of(const gpu::Memory& memory);

/// Null if the device is full.
std::unique_ptr<gpu::Memory> try_allocate(const Context& context, std::size_t bytes);
gpu::MemoryName name_for_peers(const Context& context, const gpu::Memory& memory);
std::shared_ptr<gpu::Memory> map_from_peer(const Context& context, const gpu::MemoryName& name,
                                           std::size_t bytes);
std::shared_ptr<gpu::PinnedMemory> allocate_pinned(const Context& context, std::size_t bytes);
std::shared_ptr<gpu::PinnedMemory> pin(const Context& context,
                                       std::shared_ptr<SharedMemory> memory);

}  // namespace tessera::cuda
