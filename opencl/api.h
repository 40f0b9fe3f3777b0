#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

// OpenCL's C interface, with ownership and exceptions.
namespace tessera::opencl {

void check(cl_int status, const char* doing);

template <auto release>
struct Releaser {
    void operator()(auto* object) const { release(object); }
};

template <class Object, auto release>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Releaser<release>>;

using ContextHandle = Handle<cl_context, clReleaseContext>;
using QueueHandle = Handle<cl_command_queue, clReleaseCommandQueue>;
using MemoryHandle = Handle<cl_mem, clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, clReleaseKernel>;
using EventHandle = Handle<cl_event, clReleaseEvent>;

/// The answer of a clGet...Info function; empty if the driver does not know the question.
template <class T>
std::vector<T> query_list(auto get_info, auto... question) {
    std::size_t bytes = 0;
    if (get_info(question..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
    std::vector<T> values(bytes / sizeof(T));
    if (get_info(question..., values.size() * sizeof(T), values.data(), nullptr) != CL_SUCCESS) {
        return {};
    }
    return values;
}

template <class T>
T query(auto get_info, auto... question) {
    T value{};
    return get_info(question..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

std::string query_text(auto get_info, auto... question) {
    std::vector<char> text = query_list<char>(get_info, question...);
    text.push_back('\0');
    return text.data();
}

}  // namespace tessera::opencl
