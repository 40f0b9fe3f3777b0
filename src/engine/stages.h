#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "alchemy/perturbed_pair_list.h"
#include "domain/all_ranks.h"
#include "domain/force.h"
#include "dynamics/minimiser_kernels.h"
#include "dynamics/motion.h"
#include "engine/repartitioner.h"
#include "forces/bias_link.h"
#include "forces/pair_forces.h"
#include "forces/virtual_sites.h"
#include "search/motion_probe.h"

namespace tessera::engine {

/// When the work that needs neither the mesh nor the halo is done.
enum class Overlap {
    none,
    side_lane,  // beside all the rest
    slices      // a part during each round of messages
};

/// One rank's atoms with their pair lists, forces and integrator, and the order in which a step
/// launches the kernels of each.
struct Stages {
    /// Positions and velocities come from `atoms`, and the rest of the state from `start`.
    Stages(gpu::Device& device, const RunSetup& setup, const domain::Decomposition& decomposition,
           const Capacities& capacities, const State& start, std::span<const AtomRecord> atoms);

    void load_all_but_atoms(const State& start);

    /// Only for a single rank; several need Repartitioner::renew().
    void add_sort(gpu::Plan& plan) const;

    /// After a sort. The inner lists are void until they are pruned.
    void add_search(gpu::Plan& plan) const;

    /// After an overflow. The lists and all plans are void.
    void grow_lists(const Status& status);

    void add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;
    void add_step(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;

    // The two parts of add_step(). A bias comes between them.
    void add_forces_on_atoms_and_sites(gpu::Plan& plan, const StepWorkload& workload,
                                       int step_offset) const;
    void add_motion(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;

    /// What Status::listed_terms must sum to over the ranks.
    std::int64_t listed_terms() const;

    using Forces = std::vector<std::unique_ptr<domain::Force>>;

    domain::Domain domain;
    search::CellSort sort;
    search::PairTopology topology;
    search::PairList list;
    forces::PairForces pairs;
    std::optional<alchemy::PerturbedPairList> perturbed_pairs;  // only with free energy
    Forces forces;
    std::optional<forces::BiasLink> bias;
    std::optional<Repartitioner> repartitioner;  // only for several ranks
    std::optional<search::PairList> halo_list;   // likewise
    domain::CommonHalt common_halt;
    forces::VirtualSites sites;
    dynamics::Motion motion;
    std::optional<dynamics::MinimiserKernels> minimiser;
    std::optional<search::MotionProbe> probe;  // only for lists that follow the system

private:
    void fit_perturbed_pairs();
    int later_rounds() const;
    bool halo_has_own_lane() const;
    void postpone_local_pairs(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;

    Overlap overlap_;
};

}  // namespace tessera::engine
