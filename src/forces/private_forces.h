#pragma once

#include <vector>

#include "domain/domain.h"

namespace tessera::forces {

/// A force array for each core of a CPU, where atomics are dear. Kernels that use them include
/// kernels/forces/cpu/private_forces.h.
class PrivateForces {
public:
    /// All of a domain share their arrays, which the first allocates.
    explicit PrivateForces(domain::Domain& domain);

    /// Launches a work-item for each core, then adds what they found to the atoms' forces.
    void launch(gpu::Plan& plan, gpu::Phase phase, const std::shared_ptr<const gpu::Kernel>& kernel,
                std::vector<gpu::Argument> arguments) const;

private:
    const domain::Domain& domain_;
    int workers_;
    gpu::Buffer<std::byte> records_;
    std::shared_ptr<gpu::Program> merge_;
};

}  // namespace tessera::forces
