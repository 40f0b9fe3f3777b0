#include "forces/private_forces.h"

#include <algorithm>

namespace tessera::forces {
namespace {

/// Fewer would not pay for another core.
constexpr int least_slots_per_worker = 64;

/// A Worker of the kernels.
constexpr std::size_t worker_record_bytes = 64;

}  // namespace

PrivateForces::PrivateForces(domain::Domain& domain)
    : domain_(domain),
      workers_(std::clamp(domain.atoms.owned_slots / least_slots_per_worker, 1,
                          domain.device.capabilities().compute_units)),
      records_(domain.device, worker_record_bytes * workers_),
      merge_(domain.device.compile("forces/cpu/merge.cl", domain.constants())) {
    domain::LocalAtoms& atoms = domain.atoms;
    if (!atoms.private_forces.memory())
        atoms.private_forces = {domain.device, atoms.forces.size() * (workers_ - 1)};
}

void PrivateForces::launch(gpu::Plan& plan, gpu::Phase phase,
                           const std::shared_ptr<const gpu::Kernel>& kernel,
                           std::vector<gpu::Argument> arguments) const {
    std::vector<gpu::Argument> arrays = {{"private_forces", domain_.atoms.private_forces},
                                         {"workers", records_},
                                         {"slots", domain_.atoms.slots}};
    arguments.insert(arguments.end(), arrays.begin(), arrays.end());
    domain_.launch(plan, phase, kernel, workers_, arguments);
    if (workers_ == 1) return;
    domain_.launch(plan, phase, merge_->kernel("merge_forces"), workers_, arrays);
}

}  // namespace tessera::forces
