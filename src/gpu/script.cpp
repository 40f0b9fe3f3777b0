#include "gpu/script.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <mutex>

#include "support/arithmetic.h"

namespace tessera::gpu {
namespace {

constexpr std::size_t word = sizeof(int);

const Slice& slice_of(const Memory& memory) {
    return dynamic_cast<const Slice&>(memory);
}

DeviceRange on_device(const DeviceRange& range) {
    return slice_of(*range.memory).part(range.offset, range.bytes);
}

bool is_in_words(const DeviceRange& range) {
    return (range.offset | range.bytes) % word == 0 &&
           range.bytes / word < std::numeric_limits<int>::max() / 2;
}

/// A power of two, so that ranges of nearly the same size share a launch.
std::size_t groups_for(const Kernel& kernel, const DeviceRange& range) {
    constexpr std::size_t words_per_item = 4, most_groups = 1024;
    return std::min(most_groups, std::bit_ceil(divide_up(
                                     range.bytes, word * words_per_item * kernel.group_size)));
}

}  // namespace

void Script::add_transfer(Plan plan) {
    commands.push_back({nullptr, transfers.size(), Phase::output});
    transfers.push_back(std::move(plan));
}

/// Adds one node's work to a script.
struct ScriptWriter::Adder {
    ScriptWriter& writer;
    Script& script;
    Phase phase;

    void begin(const std::shared_ptr<const Kernel>& kernel, std::size_t groups) const {
        script.commands.push_back(
            {&writer.kind_of(kernel, groups), script.arguments.size(), phase});
    }
    void add_number(std::size_t bits) const {
        script.arguments.push_back(static_cast<std::int64_t>(bits));
    }
    void add_pointer(const Memory& memory, std::size_t offset = 0) const {
        add_number(slice_of(memory).start() + offset - writer.origin_address_);
    }

    void operator()(const Plan::Launch& launch) const {
        begin(launch.kernel, launch.groups);
        for (const Value& argument : launch.arguments) {
            const auto* memory = std::get_if<std::shared_ptr<Memory>>(&argument);
            memory != nullptr ? add_pointer(**memory) : add_number(bits_of(argument));
        }
    }
    void operator()(const Plan::Clear& clear) const {
        const DeviceRange& range = clear.range;
        if (!is_in_words(range)) {
            Plan plan;
            plan.clear(phase, on_device(range));
            return script.add_transfer(plan);
        }
        begin(writer.clear_words_, groups_for(*writer.clear_words_, range));
        add_pointer(*range.memory, range.offset);
        add_number(range.bytes / word);
    }
    void operator()(const Plan::Copy& copy) const {
        if (!is_in_words(copy.from) || !is_in_words(copy.to)) {
            Plan plan;
            plan.copy(phase, on_device(copy.from), on_device(copy.to));
            return script.add_transfer(plan);
        }
        begin(writer.copy_words_, groups_for(*writer.copy_words_, copy.from));
        add_pointer(*copy.from.memory, copy.from.offset);
        add_pointer(*copy.to.memory, copy.to.offset);
        add_number(copy.from.bytes / word);
    }
    void operator()(const Plan::Download& copy) const {
        Plan plan;
        plan.download(phase, on_device(copy.from), copy.to);
        script.add_transfer(plan);
    }
    void operator()(const Plan::Upload& copy) const {
        Plan plan;
        plan.upload(phase, copy.from, on_device(copy.to));
        script.add_transfer(plan);
    }
    void operator()(const Plan::Fork&) const {}
    void operator()(const Plan::Join&) const {}
    void operator()(const auto& /*the host's work*/) const {
        throw std::logic_error("a plan that needs the host cannot share its launches");
    }
};

ScriptWriter::ScriptWriter(BackendDevice& device)
    : device_(device),
      origin_(device.allocate(smallest_allocation)),
      origin_address_(device.address_of(*origin_)) {
    const std::shared_ptr<Program> words = device.compile_for(Launches::shared, "words.cl", {});
    clear_words_ = words->kernel("clear_words");
    copy_words_ = words->kernel("copy_words");
}

std::shared_ptr<const Script> ScriptWriter::write(const Plan& plan) {
    const auto script = std::make_shared<Script>();
    script->source = plan;
    for (const Plan::Node& node : plan.nodes())
        std::visit(Adder{*this, *script, node.phase}, node.work);
    std::map<LaunchKind*, int> counts;
    for (const Script::Command& command : script->commands) ++counts[command.kind];
    for (const auto& [kind, count] : counts) {
        if (kind != nullptr && count > kind->frequency) kind->frequency = count;
    }
    return script;
}

LaunchKind& ScriptWriter::kind_of(const std::shared_ptr<const Kernel>& kernel, std::size_t groups) {
    const std::pair key(kernel.get(), groups);
    if (const std::shared_lock lock(mutex_); kinds_.contains(key)) return kinds_.at(key);

    const std::lock_guard lock(mutex_);
    std::unique_ptr<SharedLaunch>& launch = launches_[kernel.get()];
    if (!launch) {
        std::vector<Value> own;
        for (const Parameter& parameter : kernel->parameters)
            own.push_back(parameter.is_pointer ? Value(origin_) : Value(0));
        launch = device_.share_launches({kernel, 0, own});
    }
    const auto [entry, is_new] = kinds_.try_emplace(key);
    LaunchKind& kind = entry->second;
    if (is_new) {
        kind.kernel = kernel;
        kind.groups = groups;
        kind.launch = launch.get();
        kind.index = size_of(kinds_);
    }
    return kind;
}

}  // namespace tessera::gpu
