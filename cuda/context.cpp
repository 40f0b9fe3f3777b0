#include "cuda/context.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gpu/backend.h"

namespace tessera::cuda {
namespace {

constexpr int first_with_early_starts = 90;

class Memory final : public gpu::Memory {
public:
    using Release = CUresult (*)(CUdeviceptr);

    Memory(const Context& context, CUdeviceptr address, std::size_t bytes, Release release)
        : context_(context), address_(address), bytes_(bytes), release_(release) {}

    ~Memory() override {
        context_.settle();
        release_(address_);
    }

    void* address() const override { return std::bit_cast<void*>(address_); }
    std::size_t bytes() const override { return bytes_; }

    void write(const void* from, std::size_t offset, std::size_t size) override {
        if (!begin_copy(offset, size)) return;
        check(DRIVER(cuMemcpyHtoDAsync)(address_ + offset, from, size, context_.stream()),
              "copying to the device");
        context_.finish();
    }

    void read(void* to, std::size_t offset, std::size_t size) const override {
        if (!begin_copy(offset, size)) return;
        check(DRIVER(cuMemcpyDtoHAsync)(to, address_ + offset, size, context_.stream()),
              "copying from the device");
        context_.finish();
    }

private:
    /// False if there is nothing to copy.
    bool begin_copy(std::size_t offset, std::size_t size) const {
        gpu::check_range(offset, size, bytes_);
        context_.activate();
        return size > 0;
    }

    const Context& context_;
    CUdeviceptr address_;
    std::size_t bytes_;
    Release release_;
};

class PinnedMemory final : public gpu::PinnedMemory {
public:
    PinnedMemory(const Context& context, std::size_t bytes) : context_(context), bytes_(bytes) {
        context.activate();
        check(DRIVER(cuMemAllocHost)(&data_, std::max(bytes, gpu::smallest_allocation)),
              "allocating pinned memory");
        std::memset(data_, 0, bytes);
    }

    ~PinnedMemory() override {
        context_.settle();
        DRIVER(cuMemFreeHost)(data_);
    }

    void* data() const override { return data_; }
    std::size_t bytes() const override { return bytes_; }

private:
    const Context& context_;
    void* data_ = nullptr;
    std::size_t bytes_;
};

/// If the driver refuses to lock the pages, copies are only slower, and there is no address.
class LockedPages final : public gpu::SharedPages {
public:
    LockedPages(const Context& context, std::shared_ptr<SharedMemory> memory)
        : SharedPages(std::move(memory)), context_(context) {
        context.activate();
        DRIVER(cuMemHostRegister)(data(), bytes(), CU_MEMHOSTREGISTER_DEVICEMAP);
    }

    ~LockedPages() override {
        context_.settle();
        DRIVER(cuMemHostUnregister)(data());
    }

    void* address() const override {
        CUdeviceptr address = 0;
        context_.activate();
        check(DRIVER(cuMemHostGetDevicePointer)(&address, data(), 0), "mapping host memory");
        return std::bit_cast<void*>(address);
    }

private:
    const Context& context_;
};

Handle<CUstream> make_stream(int priority) {
    CUstream stream = nullptr;
    check(DRIVER(cuStreamCreateWithPriority)(&stream, CU_STREAM_NON_BLOCKING, priority),
          "making a stream");
    return Handle<CUstream>(stream);
}

}  // namespace

Handle<CUevent> make_event(CUevent_flags flags) {
    CUevent event = nullptr;
    check(DRIVER(cuEventCreate)(&event, flags), "making an event");
    return Handle<CUevent>(event);
}

Context::Context(CUdevice device, int architecture)
    : device_(device), starts_kernels_early_(architecture >= first_with_early_starts) {
    check(DRIVER(cuDevicePrimaryCtxRetain)(&context_, device), "opening the device");
    activate();
    int lowest = 0;
    int highest = 0;
    check(DRIVER(cuCtxGetStreamPriorityRange)(&lowest, &highest), "opening the device");
    streams_ = {make_stream(highest), make_stream(lowest),
                make_stream(std::min(highest + 1, lowest))};
    ordering_ = make_event(CU_EVENT_DISABLE_TIMING);
}

Context::~Context() {
    settle();
    ordering_.reset();
    streams_ = {};
    DRIVER(cuDevicePrimaryCtxRelease)(device_);
}

void Context::activate() const {
    check(DRIVER(cuCtxSetCurrent)(context_), "choosing the device");
}

void Context::order_lanes(gpu::Lane first, gpu::Lane second) const {
    check(DRIVER(cuEventRecord)(ordering_.get(), stream(first)), "ordering work");
    check(DRIVER(cuStreamWaitEvent)(stream(second), ordering_.get(), 0), "ordering work");
}

void Context::finish(gpu::Lane lane) const {
    activate();
    check(DRIVER(cuStreamSynchronize)(stream(lane)), "waiting for the device");
}

void Context::settle() const noexcept {
    DRIVER(cuCtxSetCurrent)(context_);
    for (const Handle<CUstream>& lane : streams_) DRIVER(cuStreamSynchronize)(lane.get());
}

CUdeviceptr address_of(const gpu::Memory& memory) {
    return std::bit_cast<CUdeviceptr>(dynamic_cast<const Memory&>(memory).address());
}

std::unique_ptr<gpu::Memory> try_allocate(const Context& context, std::size_t bytes) {
    const std::size_t size = std::max(bytes, gpu::smallest_allocation);
    context.activate();
    CUdeviceptr address = 0;
    const CUresult status = DRIVER(cuMemAlloc)(&address, size);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(status, "allocating device memory");
    auto memory = std::make_unique<Memory>(context, address, bytes, DRIVER(cuMemFree));
    check(DRIVER(cuMemsetD8Async)(address, 0, size, context.stream()), "clearing a buffer");
    return memory;
}

gpu::MemoryName name_for_peers(const Context& context, const gpu::Memory& memory) {
    CUipcMemHandle handle{};
    context.activate();
    check(DRIVER(cuIpcGetMemHandle)(&handle, address_of(memory)), "sharing device memory");
    return std::bit_cast<gpu::MemoryName>(handle);
}

std::shared_ptr<gpu::Memory> map_from_peer(const Context& context, const gpu::MemoryName& name,
                                           std::size_t bytes) {
    CUdeviceptr address = 0;
    context.activate();
    check(DRIVER(cuIpcOpenMemHandle)(&address, std::bit_cast<CUipcMemHandle>(name),
                                     CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
          "mapping another rank's device memory");
    return std::make_shared<Memory>(context, address, bytes, DRIVER(cuIpcCloseMemHandle));
}

std::shared_ptr<gpu::PinnedMemory> allocate_pinned(const Context& context, std::size_t bytes) {
    return std::make_shared<PinnedMemory>(context, bytes);
}

std::shared_ptr<gpu::PinnedMemory> pin(const Context& context,
                                       std::shared_ptr<SharedMemory> memory) {
    return std::make_shared<LockedPages>(context, std::move(memory));
}

}  // namespace tessera::cuda
