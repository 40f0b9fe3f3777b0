#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "forces/private_forces.h"
#include "search/pair_list.h"

namespace tessera::forces {

/// One of so many parts of a list, which together are all of it.
struct Slice {
    int index = 0;
    int count = 1;
};

/// Lennard-Jones and the short-range part of electrostatics, over a pair list.
class PairForces {
public:
    PairForces(const domain::Domain& domain, const search::PairTopology& topology,
               const System& system, const Settings& settings, const search::Tuning& tuning = {});

    void add_forces(gpu::Plan& plan, const search::PairList& list, domain::Outputs outputs,
                    Slice slice = {}) const;

private:
    gpu::Program& program_for(domain::Outputs outputs) const;
    std::vector<gpu::Argument> arguments_for(const search::PairList& list, int clusters) const;

    const domain::Domain& domain_;
    const search::PairTopology& topology_;
    search::Tuning tuning_;
    int energy_groups_;
    gpu::Constants constants_;
    gpu::Buffer<float2> lj_table_;
    gpu::Buffer<float> grid_charges_;
    std::shared_ptr<const gpu::Kernel> group_energies_;
    std::optional<PrivateForces> private_forces_;                    // with the CPU's own kernels
    mutable std::array<std::shared_ptr<gpu::Program>, 3> programs_;  // compiled on first use
};

}  // namespace tessera::forces
