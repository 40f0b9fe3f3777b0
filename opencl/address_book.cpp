#include "opencl/address_book.h"

#include <algorithm>
#include <stdexcept>

namespace tessera::opencl {
namespace {

constexpr const char* activity = "locating a buffer";

/// Buffers that are located with one wait.
constexpr std::size_t batch = 256;

class Locator {
public:
    Locator(cl_context context, cl_program program, cl_command_queue queue);
    std::vector<cl_ulong> locate(const std::vector<cl_mem>& buffers) const;

private:
    cl_command_queue queue_;
    KernelHandle kernel_;
    MemoryHandle answer_;
};

Locator::Locator(cl_context context, cl_program program, cl_command_queue queue) : queue_(queue) {
    cl_int status = CL_SUCCESS;
    kernel_.reset(clCreateKernel(program, "locate", &status));
    check(status, activity);
    answer_.reset(
        clCreateBuffer(context, CL_MEM_READ_WRITE, batch * sizeof(cl_ulong), nullptr, &status));
    check(status, activity);
    cl_mem answer = answer_.get();
    check(clSetKernelArg(kernel_.get(), 1, sizeof(cl_mem), &answer), activity);
}

std::vector<cl_ulong> Locator::locate(const std::vector<cl_mem>& buffers) const {
    std::vector<cl_ulong> addresses(buffers.size());
    for (std::size_t first = 0; first < buffers.size(); first += batch) {
        const std::size_t one = 1, count = std::min(batch, buffers.size() - first);
        for (cl_uint index = 0; index < count; ++index) {
            check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &buffers[first + index]),
                  activity);
            check(clSetKernelArg(kernel_.get(), 2, sizeof index, &index), activity);
            check(clEnqueueNDRangeKernel(queue_, kernel_.get(), 1, nullptr, &one, &one, 0, nullptr,
                                         nullptr),
                  activity);
        }
        check(clEnqueueReadBuffer(queue_, answer_.get(), CL_TRUE, 0, count * sizeof(cl_ulong),
                                  &addresses[first], 0, nullptr, nullptr),
              activity);
    }
    return addresses;
}

}  // namespace

ProgramHandle build_locating_program(cl_context context) {
    const char* source =
        "__kernel void locate(__global char* buffer, __global ulong* answers, uint index) {"
        "    answers[index] = (ulong)buffer;"
        "}";
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(context, 1, &source, nullptr, &status));
    check(status, activity);
    check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), activity);
    return program;
}

Locate make_locator(cl_context context, cl_program program, cl_command_queue queue) {
    return std::bind_front(&Locator::locate, std::make_shared<Locator>(context, program, queue));
}

bool AddressBook::enter(cl_mem buffer, std::size_t bytes, const Locate& locate, User user) {
    const std::lock_guard lock(mutex_);
    const cl_ulong address = locate({buffer}).front();
    confirmed_.clear();
    const auto overlaps = [&](const auto& entry) {
        return address < entry.second.address + entry.second.bytes &&
               entry.second.address < address + bytes;
    };
    if (std::ranges::any_of(places_, overlaps)) return false;
    places_[buffer] = {address, bytes, user};
    return true;
}

void AddressBook::remove(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    places_.erase(buffer);
}

cl_ulong AddressBook::address_of(cl_mem buffer) const {
    const std::lock_guard lock(mutex_);
    return places_.at(buffer).address;
}

void AddressBook::suspect_moves() {
    const std::lock_guard lock(mutex_);
    confirmed_.clear();
}

void AddressBook::confirm(const Locate& locate, User user) {
    const std::lock_guard lock(mutex_);
    if (confirmed_.contains(user)) return;
    std::vector<cl_mem> buffers;
    std::vector<cl_ulong> addresses;
    for (const auto& [buffer, place] : places_) {
        if (place.user != user) continue;
        buffers.push_back(buffer);
        addresses.push_back(place.address);
    }
    if (locate(buffers) != addresses) {
        throw std::runtime_error(
            "the driver has moved a buffer, as it does when the device is out of memory; free "
            "some, "
            "or run with --without raw-addresses");
    }
    confirmed_.insert(user);
}

}  // namespace tessera::opencl
