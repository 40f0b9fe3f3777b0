#include "gpu/guest/plan_message.h"

namespace tessera::gpu::guest {
namespace {

Id id_of(const auto& object) {
    return dynamic_cast<const Token&>(*object).id();
}

struct Writer {
    Message& message;

    void operator()(const std::shared_ptr<Memory>& memory) const { message.put(id_of(memory)); }
    void operator()(int number) const { message.put(number); }
    void operator()(float number) const { message.put(number); }
    void operator()(const DeviceRange& range) const {
        message.put(id_of(range.memory), range.offset, range.bytes);
    }
    void operator()(const HostRange& range) const {
        message.put(id_of(range.memory), range.offset);
    }

    void operator()(const Plan::Launch& launch) const {
        message.put(id_of(launch.kernel), launch.groups);
        for (const Value& argument : launch.arguments) put_variant(argument);
    }
    void operator()(const Plan::Clear& clear) const { (*this)(clear.range); }
    void operator()(const Plan::HostAction& /*stays with the guest*/) const {}
    void operator()(Plan::Fork /*has no more to it*/) const {}
    void operator()(Plan::Join /*has no more to it*/) const {}
    void operator()(const auto& copy) const {
        (*this)(copy.from);
        (*this)(copy.to);
    }

    void put_variant(const auto& variant) const {
        message.put(variant.index());
        std::visit(*this, variant);
    }
};

/// The alternative of a variant with the given index, made by default.
template <class Variant, std::size_t candidate = 0>
Variant alternative(std::size_t index) {
    if constexpr (candidate + 1 < std::variant_size_v<Variant>) {
        if (index != candidate) return alternative<Variant, candidate + 1>(index);
    }
    return Variant(std::in_place_index<candidate>);
}

struct Reader {
    Message& message;
    const Kept& kept;

    void operator()(std::shared_ptr<Memory>& memory) const {
        memory = kept.named_in<Memory>(message);
    }
    void operator()(int& number) const { number = message.take<int>(); }
    void operator()(float& number) const { number = message.take<float>(); }
    void operator()(DeviceRange& range) const {
        range = {kept.named_in<Memory>(message), message.take<std::size_t>(),
                 message.take<std::size_t>()};
    }
    void operator()(HostRange& range) const {
        range = {kept.named_in<PinnedMemory>(message), message.take<std::size_t>()};
    }

    void operator()(Plan::Launch& launch) const {
        launch = {kept.named_in<const Kernel>(message), message.take<std::size_t>()};
        launch.arguments.resize(launch.kernel->parameters.size());
        for (Value& argument : launch.arguments) take_variant(argument);
    }
    void operator()(Plan::Clear& clear) const { (*this)(clear.range); }
    void operator()(Plan::HostAction& /*stays with the guest*/) const {}
    void operator()(Plan::Fork& /*has no more to it*/) const {}
    void operator()(Plan::Join& /*has no more to it*/) const {}
    void operator()(auto& copy) const {
        (*this)(copy.from);
        (*this)(copy.to);
    }

    template <class Variant>
    void take_variant(Variant& variant) const {
        variant = alternative<Variant>(message.take<std::size_t>());
        std::visit(*this, variant);
    }
};

}  // namespace

void put_plan(Message& message, const Plan& plan) {
    message.put(plan.nodes().size());
    for (const Plan::Node& node : plan.nodes()) {
        message.put(node.phase, node.lane);
        Writer{message}.put_variant(node.work);
    }
}

Plan take_plan(Message& message, const Kept& kept, const std::function<void(std::size_t)>& act) {
    std::vector<Plan::Node> nodes(message.take<std::size_t>());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        Plan::Node& node = nodes[index];
        node.phase = message.take<Phase>();
        node.lane = message.take<Lane>();
        Reader{message, kept}.take_variant(node.work);
        if (auto* action = std::get_if<Plan::HostAction>(&node.work))
            action->call = [act, index] { act(index); };
    }
    return Plan(std::move(nodes));
}

}  // namespace tessera::gpu::guest
