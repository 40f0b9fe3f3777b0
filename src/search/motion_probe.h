#pragma once

#include <memory>

#include "domain/domain.h"
#include "search/list_conditions.h"

namespace tessera::search {

/// Measures on the device what a review of the list conditions needs.
class MotionProbe {
public:
    MotionProbe(const domain::Domain& domain, double cutoff);

    /// Waits, and gives every rank the summary of all atoms.
    MotionSummary measure();

private:
    const domain::Domain& domain_;
    double cutoff_;
    domain::Sums sums_;
    gpu::Buffer<int> tallies_;  // the bits of the largest kinetic energy, then the atoms by cell
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::search
