#include "opencl/context.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include "gpu/backend.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::opencl {
namespace {

class Memory final : public gpu::Memory {
public:
    Memory(const Context& context, MemoryHandle handle, std::size_t bytes)
        : context_(context), queue_(context.queue()), handle_(std::move(handle)), bytes_(bytes) {}

    ~Memory() override { context_.note_release(handle()); }

    cl_mem handle() const { return handle_.get(); }
    std::size_t bytes() const override { return bytes_; }

    void write(const void* from, std::size_t offset, std::size_t size) override {
        gpu::check_range(offset, size, bytes_);
        if (size == 0) return;
        check(clEnqueueWriteBuffer(queue_, handle(), CL_TRUE, offset, size, from, 0, nullptr,
                                   nullptr),
              "copying to the device");
        // A blocking write may return as soon as the driver has taken its own copy.
        check(clFinish(queue_), "copying to the device");
    }

    void read(void* to, std::size_t offset, std::size_t size) const override {
        gpu::check_range(offset, size, bytes_);
        if (size == 0) return;
        check(clEnqueueReadBuffer(queue_, handle(), CL_TRUE, offset, size, to, 0, nullptr, nullptr),
              "copying from the device");
    }

private:
    const Context& context_;
    cl_command_queue queue_;
    MemoryHandle handle_;
    std::size_t bytes_;
};

/// Drivers lock the pages of a buffer that they allocate on the host. The buffer stays mapped.
class PinnedMemory final : public gpu::PinnedMemory {
public:
    PinnedMemory(const Context& context, std::size_t bytes)
        : queue_(context.queue()), bytes_(bytes) {
        const std::size_t size = std::max(bytes, gpu::smallest_allocation);
        cl_int status = CL_SUCCESS;
        handle_.reset(
            clCreateBuffer(context.handle(), CL_MEM_ALLOC_HOST_PTR, size, nullptr, &status));
        check(status, "allocating pinned memory");
        data_ = clEnqueueMapBuffer(queue_, handle_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   size, 0, nullptr, nullptr, &status);
        check(status, "mapping pinned memory");
        std::memset(data_, 0, size);
    }

    ~PinnedMemory() override {
        clEnqueueUnmapMemObject(queue_, handle_.get(), data_, 0, nullptr, nullptr);
        clFinish(queue_);
    }

    void* data() const override { return data_; }
    std::size_t bytes() const override { return bytes_; }

private:
    cl_command_queue queue_;
    MemoryHandle handle_;
    void* data_ = nullptr;
    std::size_t bytes_;
};

/// Drivers lock the pages of host memory that a mapped buffer stands on.
class LockedPages final : public gpu::SharedPages {
public:
    LockedPages(const Context& context, std::shared_ptr<SharedMemory> memory)
        : SharedPages(std::move(memory)), queue_(context.queue()) {
        cl_int status = CL_SUCCESS;
        handle_.reset(
            clCreateBuffer(context.handle(), CL_MEM_USE_HOST_PTR, bytes(), data(), &status));
        check(status, "locking shared memory");
        clEnqueueMapBuffer(queue_, handle_.get(), CL_TRUE, CL_MAP_READ, 0, bytes(), 0, nullptr,
                           nullptr, &status);
        check(status, "locking shared memory");
    }

    ~LockedPages() override {
        clEnqueueUnmapMemObject(queue_, handle_.get(), data(), 0, nullptr, nullptr);
        clFinish(queue_);
    }

private:
    cl_command_queue queue_;
    MemoryHandle handle_;
};

std::shared_ptr<SharedContext> context_of(cl_device_id device) {
    static std::mutex mutex;
    static std::map<cl_device_id, std::weak_ptr<SharedContext>> in_use;
    const std::lock_guard lock(mutex);
    if (auto known = in_use[device].lock()) return known;
    auto context = std::make_shared<SharedContext>();
    cl_int status = CL_SUCCESS;
    context->handle.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
    check(status, "opening the device");
    in_use[device] = context;
    return context;
}

bool is_cpu(cl_device_id device) {
    return (query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) !=
           0;
}

/// For a size that the driver has refused; NVIDIA's grants more than it promises.
void check_buffer_limit(cl_device_id device, std::size_t bytes) {
    const auto limit = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const auto memory = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    if (bytes <= limit || bytes > memory) return;
    throw OutOfMemory(
        format("a buffer of {} is needed, but the driver of {} allows {} in one; more ranks need "
               "less each",
               memory_text(static_cast<double>(bytes)),
               query_text(clGetDeviceInfo, device, CL_DEVICE_NAME),
               memory_text(static_cast<double>(limit))));
}

/// Linux grants more than it has, and kills the process that then uses it.
bool host_has_room(const Context& context, std::size_t bytes) {
    constexpr std::size_t worth_asking = 32 << 20;
    if (bytes < worth_asking) return true;
    context.finish();  // earlier buffers count once they have been cleared
    return static_cast<double>(bytes) <= available_host_bytes();
}

}  // namespace

Context::Context(cl_device_id device, bool lanes_overlap, bool raw_addresses)
    : device_(device), shared_(context_of(device)) {
    main_ = make_queue(0);
    if (lanes_overlap) side_ = make_queue(0);
    if (!raw_addresses) return;
    std::call_once(shared_->locating_is_built,
                   [&] { shared_->locating = build_locating_program(handle()); });
    locate_ = make_locator(handle(), shared_->locating.get(), queue());
}

Context::~Context() {
    if (side_) clFinish(side_.get());
    clFinish(main_.get());
}

QueueHandle Context::make_queue(cl_command_queue_properties properties) const {
    cl_int status = CL_SUCCESS;
    QueueHandle made(clCreateCommandQueue(handle(), device_, properties, &status));
    check(status, "making a queue");
    return made;
}

cl_command_queue Context::copy_queue(gpu::Plan::LateCopies::Way way) {
    if (!lanes_overlap()) return main_.get();
    QueueHandle& queue = way == gpu::Plan::LateCopies::Way::out ? outward_ : inward_;
    if (!queue) queue = make_queue(0);
    return queue.get();
}

cl_command_queue Context::timed_queue() {
    if (!timed_) timed_ = make_queue(CL_QUEUE_PROFILING_ENABLE);
    return timed_.get();
}

bool Context::note_allocation(cl_mem buffer, std::size_t bytes) const {
    if (locate_) return addresses().enter(buffer, bytes, locate_, this);
    addresses().suspect_moves();  // of other users' buffers
    return true;
}

void Context::note_release(cl_mem buffer) const {
    if (!locate_) return;
    clFinish(queue());
    addresses().remove(buffer);
}

void Context::finish() const {
    check(clFinish(main_.get()), "waiting for the device");
}

cl_mem handle_of(const gpu::Memory& memory) {
    return dynamic_cast<const Memory&>(memory).handle();
}

cl_int enqueue_clear(cl_command_queue queue, cl_mem memory, std::size_t offset, std::size_t bytes,
                     cl_event* event) {
    static constexpr std::array<char, 16> zeros{};
    std::size_t pattern = zeros.size();
    while ((offset | bytes) % pattern != 0) pattern /= 2;
    return clEnqueueFillBuffer(queue, memory, zeros.data(), pattern, offset, bytes, 0, nullptr,
                               event);
}

std::unique_ptr<gpu::Memory> try_allocate(const Context& context, std::size_t bytes) {
    const std::size_t size = std::max(bytes, gpu::smallest_allocation);
    const bool is_on_host = is_cpu(context.device());
    if (is_on_host && !host_has_room(context, size)) return nullptr;
    // Without the second flag PoCL allocates at the first use, and aborts if it cannot.
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int status = CL_SUCCESS;
    MemoryHandle handle(clCreateBuffer(context.handle(), flags, size, nullptr, &status));
    if (status == CL_INVALID_BUFFER_SIZE) check_buffer_limit(context.device(), size);
    // Some drivers only look for the memory when it is first used.
    if (status == CL_SUCCESS)
        status = enqueue_clear(context.queue(), handle.get(), 0, size, nullptr);
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE ||
        status == CL_OUT_OF_HOST_MEMORY) {
        return nullptr;
    }
    check(status, "allocating device memory");
    if (!context.note_allocation(handle.get(), size)) return nullptr;
    return std::make_unique<Memory>(context, std::move(handle), bytes);
}

std::shared_ptr<gpu::PinnedMemory> allocate_pinned(const Context& context, std::size_t bytes) {
    return std::make_shared<PinnedMemory>(context, bytes);
}

std::shared_ptr<gpu::PinnedMemory> pin(const Context& context,
                                       std::shared_ptr<SharedMemory> memory) {
    return std::make_shared<LockedPages>(context, std::move(memory));
}

}  // namespace tessera::opencl
