#include "forces/private_forces.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera::forces {
namespace {

/// The slots that share a mark of having been touched.
constexpr int block_size = 64;

/// Marks of different workers stay on different cache lines.
constexpr int marks_per_line = 16;

}  // namespace

PrivateForces::PrivateForces(const domain::Domain& domain)
    : domain_(domain),
      workers_(std::clamp(domain.atoms.owned_slots / block_size, 1,
                          domain.device.capabilities().compute_units)),
      blocks_(round_up(divide_up(domain.atoms.slots, block_size), marks_per_line)),
      forces_(domain.device, domain.atoms.force_bytes() * block_size * blocks_ * (workers_ - 1)),
      touched_(domain.device, static_cast<std::size_t>(blocks_) * workers_) {}

void PrivateForces::add_constants(gpu::Constants& constants) {
    constants.set("FORCE_BLOCK", block_size);
}

void PrivateForces::launch(gpu::Plan& plan, gpu::Phase phase, gpu::Program& program,
                           const std::string& kernel, std::vector<gpu::Argument> arguments) const {
    std::vector<gpu::Argument> arrays = {
        {"private_forces", forces_}, {"touched", touched_}, {"blocks", blocks_}};
    arguments.insert(arguments.end(), arrays.begin(), arrays.end());
    domain_.launch(plan, phase, program.kernel(kernel), workers_, arguments);
    if (workers_ == 1) return;
    arrays.emplace_back("slots", domain_.atoms.slots);
    domain_.launch(plan, phase, program.kernel("merge_forces"), workers_, arrays);
}

}  // namespace tessera::forces
