#include "gpu/plan.h"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

/// Why a value cannot be passed for a parameter, or null if it can.
const char* mismatch(const Parameter& parameter, const Value& value) {
    const auto* memory = std::get_if<std::shared_ptr<Memory>>(&value);
    if (parameter.is_pointer) {
        if (memory == nullptr) return "must be a buffer";
        return *memory ? nullptr : "is a buffer that was never allocated";
    }
    if (parameter.type == "int" || parameter.type == "uint") {
        return std::holds_alternative<int>(value) ? nullptr : "must be an int";
    }
    if (parameter.type == "float" || parameter.type == "real") {
        return std::holds_alternative<float>(value) ? nullptr : "must be a float";
    }
    return "has a type that cannot be passed by value";
}

std::vector<Value> in_kernel_order(const Kernel& kernel, const std::vector<Argument>& arguments) {
    const auto reject = [&](std::string_view name, const char* problem) {
        throw std::logic_error(format("kernel {}: argument '{}' {}", kernel.name, name, problem));
    };
    for (const Argument& argument : arguments) {
        const auto is_named = [&](const auto& other) { return other.name == argument.name; };
        if (std::ranges::none_of(kernel.parameters, is_named)) reject(argument.name, "is unknown");
        if (std::ranges::count_if(arguments, is_named) > 1) reject(argument.name, "is repeated");
    }
    std::vector<Value> values;
    for (const Parameter& parameter : kernel.parameters) {
        const auto found = std::ranges::find(arguments, parameter.name, &Argument::name);
        if (found == arguments.end()) reject(parameter.name, "is missing");
        if (const char* problem = mismatch(parameter, found->value))
            reject(parameter.name, problem);
        values.push_back(found->value);
    }
    return values;
}

template <class Range>
void check_holds(const Range& range, std::size_t bytes) {
    if (!range.memory) throw std::logic_error("a plan uses a buffer that was never allocated");
    check_range(range.offset, bytes, range.memory->bytes());
}

}  // namespace

std::string_view name_of(Phase phase) {
    static constexpr std::array<std::string_view, phase_count> names = {
        "sort",   "search", "prune",  "pairs", "spread",      "fft",   "solve",
        "gather", "bonded", "update", "halos", "mesh_copies", "output"};
    static_assert(!names.back().empty());
    return names.at(static_cast<std::size_t>(phase));
}

void Plan::launch(Phase phase, const std::shared_ptr<const Kernel>& kernel, std::size_t work_items,
                  const std::vector<Argument>& arguments) {
    if (!kernel) throw std::logic_error("a plan launches a kernel that was never compiled");
    std::vector<Value> values = in_kernel_order(*kernel, arguments);
    if (work_items == 0) return;
    if (work_items >
        static_cast<std::size_t>(std::numeric_limits<int>::max() - kernel->group_size)) {
        throw std::runtime_error(
            format("kernel {}: {} work-items are too many to index", kernel->name, work_items));
    }
    const std::size_t groups = divide_up<std::size_t>(work_items, kernel->group_size);
    nodes_.push_back({Launch{kernel, groups, std::move(values)}, phase, lane_});
}

void Plan::clear(Phase phase, DeviceRange range) {
    if (range.bytes == 0) return;
    check_holds(range, range.bytes);
    nodes_.push_back({Clear{std::move(range)}, phase, lane_});
}

void Plan::copy(Phase phase, DeviceRange from, DeviceRange to) {
    if (from.bytes > to.bytes) throw std::logic_error("a plan copies into too small a range");
    if (from.bytes == 0) return;
    check_holds(from, from.bytes);
    check_holds(to, to.bytes);
    if (from.memory == to.memory && from.offset < to.offset + from.bytes &&
        to.offset < from.offset + from.bytes) {
        throw std::logic_error("a plan copies between ranges that overlap");
    }
    nodes_.push_back({Copy{std::move(from), std::move(to)}, phase, lane_});
}

void Plan::download(Phase phase, DeviceRange from, HostRange to) {
    if (from.bytes == 0) return;
    check_holds(from, from.bytes);
    check_holds(to, from.bytes);
    nodes_.push_back({Download{std::move(from), std::move(to)}, phase, lane_});
}

void Plan::upload(Phase phase, HostRange from, DeviceRange to) {
    if (to.bytes == 0) return;
    check_holds(from, to.bytes);
    check_holds(to, to.bytes);
    nodes_.push_back({Upload{std::move(from), std::move(to)}, phase, lane_});
}

void Plan::on_host(Phase phase, std::function<void()> call) {
    nodes_.push_back({HostAction{std::move(call)}, phase, lane_});
}

void Plan::copy_late(Phase phase, LateCopies::Way way, std::function<void(Plan&)> add_copies) {
    nodes_.push_back({LateCopies{way, std::move(add_copies)}, phase, lane_});
}

Plan Plan::LateCopies::now() const {
    Plan copies;
    add(copies);
    return copies;
}

void Plan::run_prologue() const {
    if (prologue_) prologue_();
}

void Plan::alongside(const std::function<void()>& add_work, Lane lane) {
    if (lane_ != Lane::main) return add_work();
    nodes_.push_back({Fork{lane}, Phase::update, Lane::main});
    const std::size_t size_before = nodes_.size();
    lane_ = lane;
    add_work();
    lane_ = Lane::main;
    if (nodes_.size() == size_before) {
        nodes_.pop_back();
    } else {
        busy_.insert(lane);
    }
}

void Plan::join() {
    if (lane_ != Lane::main) return;
    for (const Lane lane : std::exchange(busy_, {}))
        nodes_.push_back({Join{lane}, Phase::update, Lane::main});
}

bool Plan::needs_host() const {
    return std::ranges::any_of(
        nodes_, [](const Node& node) { return node.is<HostAction>() || node.is<LateCopies>(); });
}

void Plan::replace(std::size_t first, std::size_t count, Launch launch) {
    nodes_.at(first + count - 1).work = std::move(launch);
    const auto begin = nodes_.begin() + static_cast<std::ptrdiff_t>(first);
    nodes_.erase(begin, begin + static_cast<std::ptrdiff_t>(count - 1));
}

void Plan::take_up_postponed_work() {
    append(postponed_.at(0));
    postponed_.erase(postponed_.begin());
}

void Plan::append(const Plan& other) {
    const bool other_is_busy = !other.busy_.empty();
    if (other.prologue_) prologue_ = other.prologue_;
    for (Node& node : std::vector<Node>(other.nodes_)) {  // a copy, as `other` may be this plan
        if (lane_ != Lane::main) {
            if (node.is<Fork>() || node.is<Join>()) continue;
            node.lane = lane_;
        }
        if (const auto* fork = std::get_if<Fork>(&node.work)) busy_.insert(fork->lane);
        if (const auto* joining = std::get_if<Join>(&node.work)) busy_.erase(joining->lane);
        nodes_.push_back(std::move(node));
    }
    if (other_is_busy) join();
}

}  // namespace tessera::gpu
