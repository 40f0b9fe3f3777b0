#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "gpu/device.h"

// One launch that does the work of several kernels. It spares launches, and a short kernel's
// latency hides behind a long one's work.
//
// JOINABLE before a kernel promises that it needs nothing from a joinable kernel of another program
// that is launched directly before it, and that their programs define no name twice. A joint kernel
// takes the register cap of its last part that has one. It may round otherwise than its parts.
namespace tessera::gpu {

class JointLaunches {
public:
    explicit JointLaunches(Device& device) : device_(device) {}

    /// Starts to compile what join() will need for this plan.
    void compile_for(const Plan& plan);

    /// Makes one launch of joinable ones that follow each other in a lane, where their sizes and
    /// constants allow.
    void join(Plan& plan);

private:
    struct Stretch {
        std::size_t first_node;
        std::vector<Plan::Launch> parts;
    };

    bool may_follow(const std::vector<Plan::Launch>& parts, const Kernel& kernel) const;
    std::vector<Stretch> stretches_in(const Plan& plan) const;
    Program& program_for(const std::vector<Plan::Launch>& parts);

    Device& device_;

    /// By each part's kernel and first group.
    std::map<std::vector<std::pair<std::shared_ptr<const Kernel>, std::size_t>>,
             std::shared_ptr<Program>>
        programs_;
};

}  // namespace tessera::gpu
