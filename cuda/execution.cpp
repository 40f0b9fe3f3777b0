#include "cuda/execution.h"

#include "cuda/timer.h"
#include "gpu/backend.h"

namespace tessera::cuda {
namespace {

using gpu::Lane;
using gpu::Plan;

CUdeviceptr locate(const gpu::DeviceRange& range) {
    return address_of(*range.memory) + range.offset;
}

/// Puts one node's work in a stream.
struct Enqueue {
    CUstream stream;

    void operator()(const Plan::Launch& launch) const {
        std::vector<std::uint64_t> values;
        for (const gpu::Value& argument : launch.arguments) {
            const auto* memory = std::get_if<std::shared_ptr<gpu::Memory>>(&argument);
            values.push_back(memory != nullptr ? address_of(**memory) : gpu::bits_of(argument));
        }
        std::vector<void*> pointers;
        for (std::uint64_t& value : values) pointers.push_back(&value);  // little-endian
        const auto& kernel = dynamic_cast<const Kernel&>(*launch.kernel);
        const CUresult status =
            DRIVER(cuLaunchKernel)(kernel.function, launch.groups, 1, 1, kernel.group_size, 1, 1, 0,
                                   stream, pointers.data(), nullptr);
        if (status != CUDA_SUCCESS) check(status, ("launching " + kernel.name).c_str());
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
    void operator()(const auto& /*not the device's work*/) const {}
};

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
          needs_host_(plan.has_host_actions()) {}

    void run() override {
        if (needs_host_ || plan_.nodes().empty()) return submit(context_, plan_);
        context_.activate();
        if (!graph_) graph_ = capture(context_, [&] { submit(context_, plan_); });
        check(DRIVER(cuGraphLaunch)(graph_.get(), context_.stream()), "launching a graph");
    }

    void run_timed(gpu::PhaseSeconds& seconds) override {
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
    Handle<CUgraphExec> graph_;
};

}  // namespace

void submit(const Context& context, const Plan& plan) {
    context.activate();
    bool side_is_busy = false;
    for (const Plan::Node& node : plan.nodes()) {
        if (const auto* action = std::get_if<Plan::HostAction>(&node.work)) {
            context.finish(node.lane);
            action->call();
            context.activate();
        } else if (node.is<Plan::Fork>()) {
            context.order_lanes(Lane::main, Lane::side);
            side_is_busy = true;
        } else if (node.is<Plan::Join>()) {
            context.order_lanes(Lane::side, Lane::main);
            side_is_busy = false;
        } else {
            std::visit(Enqueue{context.stream(node.lane)}, node.work);
        }
    }
    if (side_is_busy) context.order_lanes(Lane::side, Lane::main);
}

std::unique_ptr<gpu::Executable> prepare(const Context& context, const Plan& plan,
                                         double timing_overhead) {
    return std::make_unique<Executable>(context, plan, timing_overhead);
}

}  // namespace tessera::cuda
