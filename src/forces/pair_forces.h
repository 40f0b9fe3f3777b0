#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "domain/force.h"
#include "forces/private_forces.h"
#include "search/pair_list.h"

namespace tessera::forces {

/// One of `count` equal parts of a pair list.
struct Slice {
    int index = 0;
    int count = 1;
};

/// Lennard-Jones and the short-range part of electrostatics, over a pair list.
class PairForces {
public:
    PairForces(domain::Domain& domain, const search::PairTopology& topology, const System& system,
               const Settings& settings, const search::Tuning& tuning = {});
    PairForces(const PairForces&) = delete;

    /// Every step launches this before it moves an atom, so it also halts a step whose lists the
    /// step before has outrun.
    void add_forces(gpu::Plan& plan, const search::PairList& list, const StepWorkload& workload,
                    int step_offset = 0, Slice slice = {}) const;

private:
    std::shared_ptr<gpu::Program> compile(gpu::Constants constants,
                                          const StepWorkload& workload) const;
    std::vector<gpu::Argument> arguments_for(const search::PairList& list, int clusters) const;

    const domain::Domain& domain_;
    const search::PairTopology& topology_;
    search::Tuning tuning_;
    int energy_groups_, teams_per_row_;
    gpu::Constants constants_, without_virial_;
    gpu::Buffer<float2> lj_table_;
    gpu::Buffer<float> grid_charges_;
    std::shared_ptr<const gpu::Kernel> group_energies_;
    std::optional<PrivateForces> private_forces_;  // with the CPU's own kernels
    domain::ForceProgram program_;
};

}  // namespace tessera::forces
