#pragma once

#include <optional>
#include <span>

#include "dynamics/minimiser_kernels.h"
#include "dynamics/motion.h"
#include "engine/repartitioner.h"
#include "forces/listed_forces.h"
#include "forces/pair_forces.h"
#include "forces/virtual_sites.h"
#include "mesh/mesh.h"

namespace tessera::engine {

/// When the work that needs neither the mesh nor the halo is done.
enum class Overlap {
    none,
    side_lane,  // beside all the rest
    slices      // a part during each round of messages
};

/// A rank's atoms with all that works on them, and the order in which it does.
struct Stages {
    /// Of `start` it uses all but the positions and velocities.
    Stages(gpu::Device& device, const RunSetup& setup, const domain::Decomposition& decomposition,
           const Capacities& capacities, const State& start, std::span<const AtomRecord> atoms);

    /// Only for a single rank; several need Repartitioner::renew().
    void add_sort(gpu::Plan& plan) const;

    /// After a sort. The inner lists are void until they are pruned.
    void add_search(gpu::Plan& plan) const;

    void add_forces(gpu::Plan& plan, domain::Outputs outputs, bool prunes, int step_offset) const;
    void add_step(gpu::Plan& plan, const dynamics::Needs& needs, bool prunes,
                  int step_offset) const;

    domain::Domain domain;
    search::CellSort sort;
    std::optional<Repartitioner> repartitioner;
    search::PairTopology topology;
    search::PairList list;
    std::optional<search::PairList> halo_list;
    forces::PairForces pairs;
    forces::ListedForces listed;
    forces::VirtualSites sites;
    mesh::Mesh mesh;
    dynamics::Motion motion;
    std::optional<dynamics::MinimiserKernels> minimiser;  // only for a minimiser

private:
    void add_pairs(gpu::Plan& plan, const search::PairList& of, domain::Outputs outputs,
                   bool prunes) const;
    void postpone_local_pairs(gpu::Plan& plan, domain::Outputs outputs, bool prunes) const;

    Overlap overlap_;
};

}  // namespace tessera::engine
