#include "opencl/execution.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "gpu/backend.h"
#include "opencl/program.h"
#include "support/compiling.h"

namespace tessera::opencl {
namespace {

using gpu::Lane;
using gpu::Plan;
using CopyWay = Plan::LateCopies::Way;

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
    void operator()(const Plan::LateCopies& late) const {
        const Plan copies = late.now();
        for (const Plan::Node& node : copies.nodes())
            std::visit(Enqueue{queue, nullptr, nullptr}, node.work);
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

void flush(cl_command_queue queue) {
    check(clFlush(queue), "submitting work");
}

EventHandle mark(cl_command_queue queue) {
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker), "ordering work");
    return EventHandle(marker);
}

/// What comes next in the second queue waits for all that is in the first.
void order(cl_command_queue first, cl_command_queue second) {
    if (first == second) return;
    const EventHandle owner = mark(first);
    cl_event marker = owner.get();
    flush(first);  // OpenCL asks for this before another queue waits
    check(clEnqueueBarrierWithWaitList(second, 1, &marker, nullptr), "ordering work");
}

/// For a launch with nothing before it: what precedes its start is compiling.
void wait_for_compiler(const std::string& kernel, cl_command_queue queue, cl_event launch) {
    const Compiling compiling(kernel);
    flush(queue);
    while (query<cl_int>(clGetEventInfo, launch, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
}

class Executable final : public gpu::Executable {
public:
    Executable(Context& context, const Plan& plan, double timing_overhead)
        : context_(context),
          plan_(plan),
          timing_overhead_(timing_overhead),
          needs_host_(plan.needs_host()) {
        plan_.join();
        for (const Plan::Node& node : plan_.nodes()) {
            const auto* launch = std::get_if<Plan::Launch>(&node.work);
            kernels_.push_back(launch != nullptr ? bound_kernel(*launch) : nullptr);
        }
    }

    void run() override {
        plan_.run_prologue();
        context_.confirm_addresses();
        needs_host_ ? run_around_host() : run_in_lanes();
        flush(context_.queue());
    }

    void run_timed(gpu::PhaseSeconds& seconds) override {
        plan_.run_prologue();
        context_.confirm_addresses();
        context_.finish();
        std::unique_lock turn(context_.submitting(), std::defer_lock);
        if (context_.lanes_overlap() && !needs_host_) turn.lock();  // on a GPU, and on one rank
        cl_command_queue queue = context_.timed_queue();
        std::vector<std::pair<int, EventHandle>> events;
        const auto time = [&](const Plan::Node& node, cl_kernel kernel) {
            const auto* launch = std::get_if<Plan::Launch>(&node.work);
            const bool compiles = launch != nullptr && take_first_launch(*launch->kernel);
            if (compiles) check(clFinish(queue), "waiting for the device");
            cl_event event = nullptr;
            std::visit(Enqueue{queue, kernel, &event}, node.work);
            if (compiles) wait_for_compiler(launch->kernel->name, queue, event);
            if (event != nullptr) events.emplace_back(static_cast<int>(node.phase), event);
        };
        for (std::size_t index = 0; index < kernels_.size(); ++index) {
            const Plan::Node& node = plan_.nodes()[index];
            if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
                check(clFinish(queue), "waiting for the device");
                seconds[static_cast<int>(node.phase)] += gpu::time_action(*action);
                context_.finish();  // whatever the action submitted
            } else if (const auto* late = std::get_if<Plan::LateCopies>(&node.work)) {
                const Plan copies = late->now();
                for (const Plan::Node& copy : copies.nodes()) time(copy, nullptr);
            } else {
                time(node, kernels_[index]);
            }
        }
        check(clFinish(queue), "waiting for the device");
        for (const auto& [phase, event] : events) {
            seconds[phase] += std::max(seconds_of(event.get()) - timing_overhead_, 0.0);
        }
    }

private:
    void enqueue(std::size_t index, Lane lane) const {
        std::visit(Enqueue{context_.queue(lane), kernels_[index], nullptr},
                   plan_.nodes()[index].work);
    }

    void run_in_lanes() const {
        const std::lock_guard lock(context_.submitting());
        for (std::size_t index = 0; index < kernels_.size(); ++index) {
            const Plan::Node& node = plan_.nodes()[index];
            if (const auto* fork = std::get_if<Plan::Fork>(&node.work)) {
                order(context_.queue(), context_.queue(fork->lane));
            } else if (const auto* join = std::get_if<Plan::Join>(&node.work)) {
                order(context_.queue(join->lane), context_.queue());
            } else {
                enqueue(index, node.lane);
            }
        }
    }

    /// Side work is held back and put behind the command that the host will wait for, so that the
    /// device is busy while the host acts. Queues have no priorities and are dear to order: two
    /// ranks on an H200 take 451 us for a million argon atoms this way, and 514 with two each.
    void run_around_host() const {
        const std::vector<Plan::Node>& nodes = plan_.nodes();
        cl_command_queue main = context_.queue();
        cl_command_queue outward = context_.copy_queue(CopyWay::out);
        std::vector<std::size_t> held_back;
        bool is_sending = false;
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const auto* late = std::get_if<Plan::LateCopies>(&nodes[index].work);
            if (const auto* action = std::get_if<Plan::HostAction>(&nodes[index].work)) {
                const bool may_overlap = !held_back.empty() && nodes[index].lane != Lane::side;
                const EventHandle event = may_overlap ? mark(main) : nullptr;
                release(held_back);
                wait_for(event.get());
                if (std::exchange(is_sending, false))
                    check(clFinish(outward), "waiting for the device");
                action->call();
            } else if (nodes[index].is<Plan::Join>()) {
                release(held_back);
            } else if (nodes[index].lane == Lane::side) {
                held_back.push_back(index);
            } else if (late != nullptr) {
                is_sending |= late->way == CopyWay::out && outward != main;
                enqueue_beside_kernels(*late);
            } else {
                enqueue(index, Lane::main);
            }
        }
        if (is_sending) order(outward, main);
    }

    /// On an H200 that brings one rank of eight from 472 to 350 us for 1.1 million atoms.
    void enqueue_beside_kernels(const Plan::LateCopies& late) const {
        const Plan copies = late.now();
        if (copies.nodes().empty()) return;
        cl_command_queue queue = context_.copy_queue(late.way);
        if (late.way == CopyWay::out) order(context_.queue(), queue);
        for (const Plan::Node& node : copies.nodes())
            std::visit(Enqueue{queue, nullptr, nullptr}, node.work);
        if (late.way == CopyWay::in) order(queue, context_.queue());
        flush(queue);
    }

    void release(std::vector<std::size_t>& held_back) const {
        for (const std::size_t index : std::exchange(held_back, {})) enqueue(index, Lane::main);
    }

    /// Without an event, for the whole main queue.
    void wait_for(cl_event event) const {
        if (event != nullptr) flush(context_.queue());
        check(event != nullptr ? clWaitForEvents(1, &event) : clFinish(context_.queue()),
              "waiting for the device");
    }

    cl_kernel bound_kernel(const Plan::Launch& launch) {
        KernelHandle& kernel = bound_[identity_of(launch)];
        if (!kernel) kernel = opencl::bind(*launch.kernel, launch.arguments);
        return kernel.get();
    }

    Context& context_;
    Plan plan_;
    double timing_overhead_;
    bool needs_host_;
    std::map<std::vector<std::uintptr_t>, KernelHandle> bound_;
    std::vector<cl_kernel> kernels_;  // by node; null unless it is a launch
};

class SharedLaunch final : public gpu::SharedLaunch {
public:
    SharedLaunch(const Context& context, const Plan::Launch& own_arguments)
        : queue_(context.queue()),
          kernel_(own_arguments.kernel),
          bound_(opencl::bind(*kernel_, own_arguments.arguments)) {}

    void submit(std::size_t groups, int rows, std::span<const std::int64_t> table) override {
        check(clSetKernelArg(bound_.get(), static_cast<cl_uint>(kernel_->parameters.size()),
                             table.size_bytes(), table.data()),
              "setting a kernel's table");
        const std::array<std::size_t, 2> group = {static_cast<std::size_t>(kernel_->group_size), 1},
                                         all = {groups * group[0], static_cast<std::size_t>(rows)};
        const cl_int status = clEnqueueNDRangeKernel(queue_, bound_.get(), 2, nullptr, all.data(),
                                                     group.data(), 0, nullptr, nullptr);
        if (status != CL_SUCCESS) check(status, ("launching " + kernel_->name).c_str());
    }

private:
    cl_command_queue queue_;
    std::shared_ptr<const gpu::Kernel> kernel_;
    KernelHandle bound_;
};

}  // namespace

std::unique_ptr<gpu::SharedLaunch> share_launches(const Context& context,
                                                  const Plan::Launch& own_arguments) {
    return std::make_unique<SharedLaunch>(context, own_arguments);
}

std::unique_ptr<gpu::Executable> prepare(Context& context, const Plan& plan,
                                         double timing_overhead) {
    return std::make_unique<Executable>(context, plan, timing_overhead);
}

}  // namespace tessera::opencl
