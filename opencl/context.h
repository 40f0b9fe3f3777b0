#pragma once

#include <memory>

#include "gpu/memory.h"
#include "gpu/plan.h"
#include "opencl/address_book.h"
#include "support/shared_memory.h"

namespace tessera::opencl {

/// A device's context and queues. Between plans, all work is in the main queue.
class Context {
public:
    Context(cl_device_id device, bool lanes_overlap, bool keeps_addresses);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    cl_device_id device() const { return device_; }
    cl_context handle() const { return context_.get(); }

    bool lanes_overlap() const { return side_ != nullptr; }
    cl_command_queue queue(gpu::Lane lane = gpu::Lane::main) const {
        return lane == gpu::Lane::side && side_ ? side_.get() : main_.get();
    }

    /// A queue with timestamps, made on first use.
    cl_command_queue timed_queue();

    /// Null unless kernels can take addresses.
    AddressBook* addresses() const { return addresses_.get(); }
    void confirm_addresses() const {
        if (addresses_) addresses_->confirm();
    }

    void finish() const;

private:
    QueueHandle make_queue(cl_command_queue_properties properties) const;

    cl_device_id device_;
    std::shared_ptr<std::remove_pointer_t<cl_context>> context_;
    QueueHandle main_, side_, timed_;
    std::unique_ptr<AddressBook> addresses_;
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
