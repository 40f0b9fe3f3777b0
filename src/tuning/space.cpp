#include "tuning/space.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::tuning {
namespace {

using Needs = Axis::Needs;

bool matters(const Axis& axis, const gpu::Capabilities& can, const Settings& settings) {
    switch (axis.needs) {
        case Needs::free_lists:
            return settings.pair_list.drift_tolerance >= 0;
        case Needs::gpu:
            return can.is_gpu;
        case Needs::subgroups:
            return can.is_gpu && can.subgroup_size > 0 && can.max_group_size >= axis.values.back();
        case Needs::register_caps:
            return can.subgroup_size > 0 && can.caps_registers;
        case Needs::mesh:
            return can.is_gpu && settings.uses_mesh();
    }
    return false;
}

}  // namespace

// Every prune interval divides every search interval.
const std::vector<Axis>& all_axes() {
    static const std::vector<Axis> axes = {
        {"pair-group", "pairs", &Tuning::pair_group, {64, 128, 256}, Needs::subgroups},
        {"pair-registers",
         "pairs",
         &Tuning::pair_registers,
         {48, 56, 64, 72, 80},
         Needs::register_caps},
        {"prune-group", "prune", &Tuning::prune_group, {64, 128, 256}, Needs::subgroups},
        {"prune-registers", "prune", &Tuning::prune_registers, {64, 80}, Needs::register_caps},
        {"prune-batch", "prune", &Tuning::prune_batch, {1, 2, 4}, Needs::gpu},
        {"search-group", "search", &Tuning::search_group, {64, 128, 256}, Needs::subgroups},
        {"search-registers",
         "search",
         &Tuning::search_registers,
         {48, 56, 64, 80},
         Needs::register_caps},
        {"prune-interval",
         "intervals",
         &Tuning::prune_interval,
         {2, 4, 5, 10, 20},
         Needs::free_lists},
        {"search-interval",
         "intervals",
         &Tuning::search_interval,
         {20, 40, 100, 200},
         Needs::free_lists},
        {"lanes", "lanes", &Tuning::lanes, {1, 2}, Needs::mesh},
    };
    return axes;
}

std::vector<std::string> all_families() {
    std::vector<std::string> families;
    for (const Axis& axis : all_axes()) {
        if (families.empty() || families.back() != axis.family) families.push_back(axis.family);
    }
    return families;
}

Space::Space(const gpu::DeviceInfo& device, const Settings& settings,
             const std::vector<std::string>& families) {
    for (const Axis& axis : all_axes()) {
        const bool wanted = families.empty() || std::ranges::count(families, axis.family) > 0;
        if (wanted && matters(axis, device.capabilities, settings)) axes_.push_back(axis);
    }
}

Shape Space::shape() const {
    Shape shape;
    for (const Axis& axis : axes_) shape.push_back(size_of(axis.values));
    return shape;
}

Tuning Space::at(const Point& point) const {
    Tuning tuning;
    for (int k = 0; k < size_of(axes_); ++k) tuning.*axes_[k].member = axes_[k].values[point[k]];
    return tuning;
}

std::string to_string(const Tuning& tuning) {
    const Tuning defaults;
    std::string text;
    for (const Axis& axis : all_axes()) {
        if (tuning.*axis.member == defaults.*axis.member) continue;
        text += format("{}{} {}", text.empty() ? "" : ", ", axis.name, tuning.*axis.member);
    }
    return text.empty() ? "the defaults" : text;
}

}  // namespace tessera::tuning
