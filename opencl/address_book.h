#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "opencl/api.h"

namespace tessera::opencl {

/// Where buffers are in an NVIDIA device's memory.
///
/// That driver spends 0.6 us of every launch on each buffer argument, and nothing on a number:
/// twelve buffers take 12.8 us and twelve addresses 5.7 (H200, driver 580). So kernels get
/// addresses. The driver then cannot know what they use, and this class guards against the one
/// thing that would move a buffer: its making room for another on a full device.
class AddressBook {
public:
    AddressBook(cl_context context, cl_command_queue queue);

    /// Returns false if the buffer has taken another's place.
    bool enter(cl_mem buffer, std::size_t bytes);

    /// Waits for the kernels that may be using it.
    void remove(cl_mem buffer);

    cl_ulong address_of(cl_mem buffer) const { return places_.at(buffer).address; }

    /// Throws if a buffer has moved. It costs nothing unless one was entered since the last call.
    void confirm();

private:
    struct Place {
        cl_ulong address = 0;
        std::size_t bytes = 0;
    };

    std::vector<cl_ulong> locate(const std::vector<cl_mem>& buffers) const;

    cl_command_queue queue_;
    ProgramHandle program_;
    KernelHandle kernel_;
    MemoryHandle answer_;
    std::map<cl_mem, Place> places_;
    bool confirmed_ = true;
};

}  // namespace tessera::opencl
