#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "opencl/api.h"

namespace tessera::opencl {

/// Asks the device for the present address of each buffer.
using Locate = std::function<std::vector<cl_ulong>(const std::vector<cl_mem>&)>;

ProgramHandle build_locating_program(cl_context context);

/// Locates buffers with that program's kernel in `queue`.
Locate make_locator(cl_context context, cl_program program, cl_command_queue queue);

/// The device addresses of one cl_context's buffers. Threads may share a book.
///
/// NVIDIA's driver spends 0.6 us of every launch on each buffer argument, and nothing on a number:
/// twelve buffers take 12.8 us and twelve addresses 5.7 (H200, driver 580). So kernels get
/// addresses. OpenCL promises no stable address, and the driver no longer knows which buffers a
/// kernel uses. The book therefore locates all buffers again whenever the driver may have made
/// room on a full device: after an allocation, and after loading a program.
class AddressBook {
public:
    /// Tells apart those who share a book. Each answers for its own buffers.
    using User = const void*;

    /// Returns false if the new buffer has taken another buffer's place.
    bool enter(cl_mem buffer, std::size_t bytes, const Locate& locate, User user = nullptr);
    void remove(cl_mem buffer);
    cl_ulong address_of(cl_mem buffer) const;

    /// Notes that the driver has taken device memory for something that is not in the book.
    void suspect_moves();

    /// Throws if a buffer of the user's has moved. Asks the device only after enter() or
    /// suspect_moves().
    void confirm(const Locate& locate, User user = nullptr);

private:
    struct Place {
        cl_ulong address = 0;
        std::size_t bytes = 0;
        User user = nullptr;
    };

    mutable std::mutex mutex_;
    std::map<cl_mem, Place> places_;
    std::set<User> confirmed_ = {nullptr};
};

}  // namespace tessera::opencl
