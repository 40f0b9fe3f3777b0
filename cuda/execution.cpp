#include "cuda/execution.h"

#include <mutex>
#include <utility>

#include "cuda/timer.h"
#include "gpu/backend.h"

namespace tessera::cuda {
namespace {

using gpu::Lane;
using gpu::Plan;

/// Threads take turns to record graphs and to time plans. Those take thousands of calls, in which
/// they hinder each other, and all timers' gates wait on one thread of the driver's.
std::mutex slow_work_mutex;

CUdeviceptr locate(const gpu::DeviceRange& range) {
    return address_of(*range.memory) + range.offset;
}

/// A launch's arguments as the driver takes them.
class BoundKernel {
public:
    explicit BoundKernel(const Plan::Launch& launch)
        : kernel_(dynamic_cast<const Kernel&>(*launch.kernel)) {
        for (const gpu::Value& argument : launch.arguments) {
            const auto* memory = std::get_if<std::shared_ptr<gpu::Memory>>(&argument);
            values_.push_back(memory != nullptr ? address_of(**memory) : gpu::bits_of(argument));
        }
        for (std::uint64_t& value : values_) pointers_.push_back(&value);  // little-endian
        pointers_.push_back(nullptr);
    }
    BoundKernel(const BoundKernel&) = delete;

    /// The table is a last argument, which only kernels for shared launches take.
    void launch(CUstream stream, std::size_t groups, bool starts_early, int rows = 1,
                const void* table = nullptr) {
        pointers_.back() = const_cast<void*>(table);
        CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
        early.value.programmaticStreamSerializationAllowed = 1;
        const CUlaunchConfig shape = {static_cast<unsigned>(groups),
                                      static_cast<unsigned>(rows),
                                      1,
                                      static_cast<unsigned>(kernel_.group_size),
                                      1,
                                      1,
                                      0,
                                      stream,
                                      &early,
                                      starts_early ? 1U : 0U};
        const CUresult status =
            DRIVER(cuLaunchKernelEx)(&shape, kernel_.function, pointers_.data(), nullptr);
        if (status != CUDA_SUCCESS) check(status, ("launching " + kernel_.name).c_str());
    }

private:
    const Kernel& kernel_;
    std::vector<std::uint64_t> values_;
    std::vector<void*> pointers_;
};

class SharedLaunch final : public gpu::SharedLaunch {
public:
    SharedLaunch(const Context& context, const Plan::Launch& own_arguments)
        : context_(context), kernel_(own_arguments) {}

    void submit(std::size_t groups, int rows, std::span<const std::int64_t> table) override {
        context_.activate();
        kernel_.launch(context_.stream(), groups, false, rows, table.data());
    }

private:
    const Context& context_;
    BoundKernel kernel_;
};

/// Puts one node's work in a stream.
struct Enqueue {
    CUstream stream;
    bool starts_early = false;

    void operator()(const Plan::Launch& launch) const {
        BoundKernel(launch).launch(stream, launch.groups, starts_early);
    }
    void operator()(const Plan::Clear& clear) const {
        check(DRIVER(cuMemsetD8Async)(locate(clear.range), 0, clear.range.bytes, stream),
              "clearing a buffer");
    }
    void operator()(const Plan::Copy& copy) const {
        check(
            DRIVER(cuMemcpyDtoDAsync)(locate(copy.to), locate(copy.from), copy.from.bytes, stream),
            "copying on the device");
    }
    void operator()(const Plan::Download& copy) const {
        check(DRIVER(cuMemcpyDtoHAsync)(gpu::start_of(copy.to), locate(copy.from), copy.from.bytes,
                                        stream),
              "copying from the device");
    }
    void operator()(const Plan::Upload& copy) const {
        check(DRIVER(cuMemcpyHtoDAsync)(locate(copy.to), gpu::start_of(copy.from), copy.to.bytes,
                                        stream),
              "copying to the device");
    }
    void operator()(const Plan::LateCopies& late) const {
        const Plan copies = late.now();
        for (const Plan::Node& node : copies.nodes()) std::visit(*this, node.work);
    }
    void operator()(const auto& /*not the device's work*/) const {}
};

/// A kernel that follows only a kernel starts early: on an H200 that takes 5% off a step of 23,536
/// atoms. Letting it start before the other's last groups have ended costs 4%.
void enqueue_in_lanes(const Context& context, const Plan& plan) {
    context.activate();
    std::set<Lane> after_a_kernel;
    for (const Plan::Node& node : plan.nodes()) {
        const bool is_early = after_a_kernel.erase(node.lane) > 0 && context.starts_kernels_early();
        if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
            context.finish(node.lane);
            action->call();
            context.activate();
        } else if (const auto* fork = std::get_if<Plan::Fork>(&node.work)) {
            context.order_lanes(Lane::main, fork->lane);
            after_a_kernel.erase(fork->lane);
            if (is_early) after_a_kernel.insert(Lane::main);
        } else if (const auto* join = std::get_if<Plan::Join>(&node.work)) {
            context.order_lanes(join->lane, Lane::main);
        } else {
            std::visit(Enqueue{context.stream(node.lane), is_early}, node.work);
            if (node.is<Plan::Launch>()) after_a_kernel.insert(node.lane);
        }
    }
    for (const Lane lane : plan.unjoined_lanes()) context.order_lanes(lane, Lane::main);
}

/// Records what `enqueue` puts in the streams. Each kernel's node keeps its stream's priority.
Handle<CUgraphExec> capture(const Context& context, const std::function<void()>& enqueue) {
    check(DRIVER(cuStreamBeginCapture)(context.stream(), CU_STREAM_CAPTURE_MODE_RELAXED),
          "recording a graph");
    std::exception_ptr failure;
    try {
        enqueue();
    } catch (...) {
        failure = std::current_exception();
    }
    CUgraph graph = nullptr;
    const CUresult status = DRIVER(cuStreamEndCapture)(context.stream(), &graph);
    const Handle<CUgraph> owner(graph);
    if (failure) std::rethrow_exception(failure);
    check(status, "recording a graph");
    CUgraphExec ready = nullptr;
    check(DRIVER(cuGraphInstantiateWithFlags)(&ready, graph,
                                              CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY),
          "preparing a graph");
    return Handle<CUgraphExec>(ready);
}

class Executable final : public gpu::Executable {
public:
    Executable(const Context& context, const Plan& plan, double timing_overhead)
        : context_(context),
          plan_(plan),
          timing_overhead_(timing_overhead),
          needs_host_(plan.needs_host()) {}

    void run() override {
        // Many plans run only once, and a graph takes longer to make than its kernels to launch.
        const bool is_first_run = !std::exchange(has_run_, true);
        if (is_first_run || needs_host_ || plan_.nodes().empty()) return submit(context_, plan_);
        context_.activate();
        if (!graph_) {
            const std::lock_guard turn(slow_work_mutex);
            graph_ = capture(context_, [&] { enqueue_in_lanes(context_, plan_); });
        }
        plan_.run_prologue();
        check(DRIVER(cuGraphLaunch)(graph_.get(), context_.stream()), "launching a graph");
    }

    void run_timed(gpu::PhaseSeconds& seconds) override {
        plan_.run_prologue();
        std::unique_lock turn(slow_work_mutex, std::defer_lock);
        if (!needs_host_) turn.lock();
        context_.activate();
        // A gate after every host action would delay the other ranks.
        CommandTimer timer(context_, !needs_host_, timing_overhead_);
        for (const Plan::Node& node : plan_.nodes()) {
            if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
                timer.add_to(seconds);
                seconds[static_cast<int>(node.phase)] += gpu::time_action(*action);
                context_.activate();
            } else if (!node.is<Plan::Fork>() && !node.is<Plan::Join>()) {
                timer.time(node.phase, [&] { std::visit(Enqueue{context_.stream()}, node.work); });
            }
        }
        timer.add_to(seconds);
    }

private:
    const Context& context_;
    Plan plan_;
    double timing_overhead_;
    bool needs_host_;
    bool has_run_ = false;
    Handle<CUgraphExec> graph_;
};

}  // namespace

void submit(const Context& context, const Plan& plan) {
    plan.run_prologue();
    enqueue_in_lanes(context, plan);
}

std::unique_ptr<gpu::Executable> prepare(const Context& context, const Plan& plan,
                                         double timing_overhead) {
    return std::make_unique<Executable>(context, plan, timing_overhead);
}

std::unique_ptr<gpu::SharedLaunch> share_launches(const Context& context,
                                                  const Plan::Launch& own_arguments) {
    return std::make_unique<SharedLaunch>(context, own_arguments);
}

}  // namespace tessera::cuda
