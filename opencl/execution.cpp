#include "opencl/execution.h"

#include <algorithm>
#include <bit>
#include <map>

#include "gpu/backend.h"
#include "opencl/program.h"

namespace tessera::opencl {
namespace {

using gpu::Lane;
using gpu::Plan;

/// Puts one node's work in a queue.
struct Enqueue {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_event* event;  // only asked for when timing

    void operator()(const Plan::Launch& launch) const {
        const auto group = static_cast<std::size_t>(launch.kernel->group_size);
        const std::size_t all = launch.groups * group;
        const cl_int status =
            clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &all, &group, 0, nullptr, event);
        if (status != CL_SUCCESS) check(status, ("launching " + launch.kernel->name).c_str());
    }
    void operator()(const Plan::Clear& clear) const {
        const gpu::DeviceRange& range = clear.range;
        check(enqueue_clear(queue, handle_of(*range.memory), range.offset, range.bytes, event),
              "clearing a buffer");
    }
    void operator()(const Plan::Copy& copy) const {
        check(clEnqueueCopyBuffer(queue, handle_of(*copy.from.memory), handle_of(*copy.to.memory),
                                  copy.from.offset, copy.to.offset, copy.from.bytes, 0, nullptr,
                                  event),
              "copying on the device");
    }
    void operator()(const Plan::Download& copy) const {
        check(clEnqueueReadBuffer(queue, handle_of(*copy.from.memory), CL_FALSE, copy.from.offset,
                                  copy.from.bytes, gpu::start_of(copy.to), 0, nullptr, event),
              "copying from the device");
    }
    void operator()(const Plan::Upload& copy) const {
        check(clEnqueueWriteBuffer(queue, handle_of(*copy.to.memory), CL_FALSE, copy.to.offset,
                                   copy.to.bytes, gpu::start_of(copy.from), 0, nullptr, event),
              "copying to the device");
    }
    void operator()(const auto& /*not the device's work*/) const {}
};

/// Equal for launches of the same kernel with the same arguments.
std::vector<std::uintptr_t> identity_of(const Plan::Launch& launch) {
    std::vector<std::uintptr_t> identity = {std::bit_cast<std::uintptr_t>(launch.kernel.get())};
    for (const gpu::Value& argument : launch.arguments) {
        const auto* memory = std::get_if<std::shared_ptr<gpu::Memory>>(&argument);
        identity.push_back(memory != nullptr ? std::bit_cast<std::uintptr_t>(memory->get())
                                             : gpu::bits_of(argument));
    }
    return identity;
}

double seconds_of(cl_event event) {
    const auto start = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    return end > start ? 1e-9 * static_cast<double>(end - start) : 0.0;
}

class Executable final : public gpu::Executable {
public:
    Executable(Context& context, const Plan& plan, double timing_overhead)
        : context_(context), plan_(plan), timing_overhead_(timing_overhead) {
        plan_.join();
        for (const Plan::Node& node : plan_.nodes()) {
            const auto* launch = std::get_if<Plan::Launch>(&node.work);
            kernels_.push_back(launch != nullptr ? bound_kernel(*launch) : nullptr);
        }
    }

    void run() override {
        context_.confirm_addresses();
        for (std::size_t index = 0; index < kernels_.size(); ++index) {
            const Plan::Node& node = plan_.nodes()[index];
            cl_command_queue queue = context_.queue(node.lane);
            if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
                flush(node.lane == Lane::main ? Lane::side : Lane::main);
                check(clFinish(queue), "waiting for the device");
                action->call();
            } else if (std::holds_alternative<Plan::Fork>(node.work)) {
                order_lanes(Lane::main, Lane::side);
            } else if (std::holds_alternative<Plan::Join>(node.work)) {
                order_lanes(Lane::side, Lane::main);
            } else {
                std::visit(Enqueue{queue, kernels_[index], nullptr}, node.work);
            }
        }
        flush(Lane::main);
    }

    void run_timed(gpu::PhaseSeconds& seconds) override {
        context_.confirm_addresses();
        context_.finish();
        cl_command_queue queue = context_.timed_queue();
        std::vector<std::pair<int, EventHandle>> events;
        for (std::size_t index = 0; index < kernels_.size(); ++index) {
            const Plan::Node& node = plan_.nodes()[index];
            const auto phase = static_cast<int>(node.phase);
            if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
                check(clFinish(queue), "waiting for the device");
                seconds[phase] += gpu::time_action(*action);
                context_.finish();  // whatever the action submitted
            }
            cl_event event = nullptr;
            std::visit(Enqueue{queue, kernels_[index], &event}, node.work);
            if (event != nullptr) events.emplace_back(phase, event);
        }
        check(clFinish(queue), "waiting for the device");
        for (const auto& [phase, event] : events) {
            seconds[phase] += std::max(seconds_of(event.get()) - timing_overhead_, 0.0);
        }
    }

private:
    cl_kernel bound_kernel(const Plan::Launch& launch) {
        KernelHandle& kernel = bound_[identity_of(launch)];
        if (!kernel) kernel = opencl::bind(*launch.kernel, launch.arguments);
        return kernel.get();
    }

    void flush(Lane lane) const { check(clFlush(context_.queue(lane)), "submitting work"); }

    /// What comes next in the second lane waits for all that is in the first.
    void order_lanes(Lane first, Lane second) const {
        if (!context_.lanes_overlap()) return;
        cl_event marker = nullptr;
        check(clEnqueueMarkerWithWaitList(context_.queue(first), 0, nullptr, &marker),
              "ordering work");
        const EventHandle owner(marker);
        flush(first);  // OpenCL asks for this before another queue waits
        check(clEnqueueBarrierWithWaitList(context_.queue(second), 1, &marker, nullptr),
              "ordering work");
    }

    Context& context_;
    Plan plan_;
    double timing_overhead_;
    std::map<std::vector<std::uintptr_t>, KernelHandle> bound_;
    std::vector<cl_kernel> kernels_;  // by node; null unless it is a launch
};

}  // namespace

std::unique_ptr<gpu::Executable> prepare(Context& context, const Plan& plan,
                                         double timing_overhead) {
    return std::make_unique<Executable>(context, plan, timing_overhead);
}

}  // namespace tessera::opencl
