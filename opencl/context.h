#pragma once

#include <memory>
#include <mutex>

#include "gpu/memory.h"
#include "gpu/plan.h"
#include "opencl/address_book.h"
#include "support/shared_memory.h"

namespace tessera::opencl {

/// What all users of a device in this process share, since cl_contexts take turns on a device as
/// processes do.
struct SharedContext {
    ContextHandle handle;
    AddressBook addresses;
    /// Threads take turns to submit a plan, since they hinder each other in NVIDIA's driver.
    std::mutex submitting;

    std::once_flag locating_is_built;
    ProgramHandle locating;
};

/// One user's queues on a device. Between plans, all work is in the main queue.
class Context {
public:
    Context(cl_device_id device, bool lanes_overlap, bool raw_addresses);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    cl_device_id device() const { return device_; }
    cl_context handle() const { return shared_->handle.get(); }

    bool lanes_overlap() const { return side_ != nullptr; }
    cl_command_queue queue(gpu::Lane lane = gpu::Lane::main) const {
        return lane == gpu::Lane::side && side_ ? side_.get() : main_.get();
    }

    /// A GPU's queue for copies one way, made on first use. They then overlap its kernels.
    cl_command_queue copy_queue(gpu::Plan::LateCopies::Way way);

    /// A queue with timestamps, made on first use.
    cl_command_queue timed_queue();

    std::mutex& submitting() const { return shared_->submitting; }

    AddressBook& addresses() const { return shared_->addresses; }

    /// Returns false if the new buffer has displaced another from the device.
    bool note_allocation(cl_mem buffer, std::size_t bytes) const;

    /// Waits for the kernels that may hold the buffer's address.
    void note_release(cl_mem buffer) const;

    void confirm_addresses() const {
        if (locate_) addresses().confirm(locate_, this);
    }

    void finish() const;

private:
    QueueHandle make_queue(cl_command_queue_properties properties) const;

    cl_device_id device_;
    std::shared_ptr<SharedContext> shared_;
    QueueHandle main_, side_, timed_, outward_, inward_;
    Locate locate_;  // empty unless kernels take raw addresses
};

cl_mem handle_of(const gpu::Memory& memory);
cl_int enqueue_clear(cl_command_queue queue, cl_mem memory, std::size_t offset, std::size_t bytes,
                     cl_event* event);

/// Null if the device is full.
std::unique_ptr<gpu::Memory> try_allocate(const Context& context, std::size_t bytes);
std::shared_ptr<gpu::PinnedMemory> allocate_pinned(const Context& context, std::size_t bytes);
std::shared_ptr<gpu::PinnedMemory> pin(const Context& context,
                                       std::shared_ptr<SharedMemory> memory);

}  // namespace tessera::opencl
