#include "gpu/joint_launches.h"

#include <algorithm>

#include "gpu/joint_source.h"

namespace tessera::gpu {

namespace {

bool would_change(const Constants& constants, const ProgramText& program) {
    return std::ranges::any_of(
        constants.names_beyond(program.constants),
        [&](const std::string& name) { return program.words.contains(name); });
}

bool are_compatible(const Kernel& first, const Kernel& second) {
    const ProgramText &one = *first.joinable_from, &other = *second.joinable_from;
    return first.group_size == second.group_size && one.name != other.name &&
           !would_change(one.constants, other) && !would_change(other.constants, one);
}

}  // namespace

/// Every group holds the local memory of all parts, and too much of it leaves room for few groups.
bool JointLaunches::may_follow(const std::vector<Plan::Launch>& parts, const Kernel& kernel) const {
    constexpr double largest_share = 0.6;
    std::size_t local_memory = kernel.local_memory;
    for (const Plan::Launch& part : parts) {
        if (!are_compatible(*part.kernel, kernel)) return false;
        local_memory += part.kernel->local_memory;
    }
    return static_cast<double>(local_memory) <=
           largest_share * static_cast<double>(device_.capabilities().local_memory);
}

std::vector<JointLaunches::Stretch> JointLaunches::stretches_in(const Plan& plan) const {
    const std::vector<Plan::Node>& nodes = plan.nodes();
    std::vector<Stretch> stretches;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const auto* launch = std::get_if<Plan::Launch>(&nodes[index].work);
        if (launch == nullptr || !launch->kernel->joinable_from) continue;
        const bool continues =
            !stretches.empty() &&
            stretches.back().first_node + stretches.back().parts.size() == index &&
            nodes[index - 1].lane == nodes[index].lane &&
            may_follow(stretches.back().parts, *launch->kernel);
        if (!continues) stretches.push_back({index});
        stretches.back().parts.push_back(*launch);
    }
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.parts.size() == 1; });
    return stretches;
}

Program& JointLaunches::program_for(const std::vector<Plan::Launch>& parts) {
    decltype(programs_)::key_type key;
    std::size_t groups = 0;
    for (const Plan::Launch& part : parts) {
        key.emplace_back(part.kernel, groups);
        groups += part.groups;
    }
    std::shared_ptr<Program>& program = programs_[key];
    if (!program) {
        const ProgramText joint = joint_program(parts);
        program = device_.compile_text(joint.name, joint.text, joint.constants);
    }
    return *program;
}

void JointLaunches::compile_for(const Plan& plan) {
    for (const Stretch& stretch : stretches_in(plan)) program_for(stretch.parts);
}

void JointLaunches::join(Plan& plan) {
    std::size_t removed = 0;
    for (const auto& [first_node, parts] : stretches_in(plan)) {
        Plan::Launch joint = {program_for(parts).kernel(joint_kernel_name), 0};
        for (const Plan::Launch& part : parts) {
            joint.groups += part.groups;
            std::ranges::copy(part.arguments, std::back_inserter(joint.arguments));
        }
        plan.replace(first_node - removed, parts.size(), std::move(joint));
        removed += parts.size() - 1;
    }
}

}  // namespace tessera::gpu
