#include "engine/stages.h"

#include <cstddef>

#include "alchemy/forces.h"
#include "domain/transfer.h"
#include "dynamics/water_sites.h"
#include "forces/distance_restraints.h"
#include "forces/exclusion_check.h"
#include "forces/external_forces.h"
#include "forces/listed_forces.h"
#include "forces/pull_force.h"
#include "forces/slab_forces.h"
#include "mesh/mesh.h"
#include "model/perturbed_terms.h"

namespace tessera::engine {
namespace {

using domain::Force;

/// On an H200 through OpenCL, the fork and join cost 23,536 atoms 7 us a step and save 94,144
/// atoms 14. In a CUDA graph they save 9 and 13 us.
constexpr int fewest_atoms_to_overlap_without_graphs = 45000;

Overlap choose_overlap(const gpu::Capabilities& device, const RunSetup& setup) {
    if (setup.has_several_ranks())
        return device.lanes_have_priorities ? Overlap::side_lane : Overlap::slices;
    if (!device.is_gpu || !setup.settings.uses_mesh()) return Overlap::none;
    const bool pays = setup.tuning.lanes > 0
                          ? setup.tuning.lanes > 1
                          : device.replays_graphs ||
                                setup.system.atom_count() >= fewest_atoms_to_overlap_without_graphs;
    return pays ? Overlap::side_lane : Overlap::none;
}

/// The mesh comes first, so that its sums have the same indices, and its kernels the same source,
/// whatever terms a deck lists.
Stages::Forces make_forces(domain::Domain& domain, const RunSetup& setup,
                           const std::optional<alchemy::PerturbedPairList>& perturbed_pairs) {
    const System& system = setup.system;
    const Settings& settings = setup.settings;
    const auto make_mesh = [&](domain::Domain& on, const System& of, const Settings& with) {
        return std::make_unique<mesh::Mesh>(on, of, with, setup.mesh_ranks,
                                            setup.box_may_be_skewed);
    };
    Stages::Forces all;
    if (perturbed_pairs) {
        all = alchemy::make_forces(domain, system, settings, *perturbed_pairs, make_mesh,
                                   setup.is_untuned);
    } else {
        all.push_back(make_mesh(domain, system, settings));
    }
    all.push_back(std::make_unique<forces::ListedForces>(domain, system, settings));
    all.push_back(std::make_unique<forces::DistanceRestraints>(domain, system));
    all.push_back(std::make_unique<forces::ExternalForces>(domain, system, settings));
    if (settings.slab.has_walls)
        all.push_back(std::make_unique<forces::Walls>(domain, system, settings));
    if (settings.slab.corrects_dipole)
        all.push_back(std::make_unique<forces::DipoleCorrection>(domain, system, settings));
    if (settings.pull.is_on())
        all.push_back(std::make_unique<forces::PullForce>(domain, system, settings));
    if (!setup.is_unbuffered)
        all.push_back(std::make_unique<forces::ExclusionCheck>(domain, system, settings));
    for (const domain::MakeForce& make : setup.extra_forces) all.push_back(make(domain));
    return all;
}

domain::BondedReach reach_of(const Stages::Forces& forces, const RunSetup& setup) {
    std::vector<domain::LinkedAtoms> linked;
    for (const auto& force : forces)
        std::ranges::move(force->linked_atoms(), std::back_inserter(linked));
    return {setup.system, setup.settings, linked};
}

}  // namespace

Stages::Stages(gpu::Device& device, const RunSetup& setup,
               const domain::Decomposition& decomposition, const Capacities& capacities,
               const State& start, std::span<const AtomRecord> atoms)
    : domain(device, setup.system,
             {capacities.owned_slots, capacities.near_slots + capacities.link_slots},
             setup.deterministic, setup.ranks, setup.transport),
      sort(domain, 0, domain.atoms.owned_slots, owned_grid(setup, decomposition)),
      topology(domain, setup.system, setup.tuning),
      list(domain, topology, sort, sort, setup.schedule, capacities.rows, setup.tuning),
      pairs(domain, topology, setup.system, setup.settings, setup.tuning),
      perturbed_pairs(has_perturbed_terms(setup.system, setup.settings)
                          ? std::make_optional<alchemy::PerturbedPairList>(domain, setup.system)
                          : std::nullopt),
      forces(make_forces(domain, setup, perturbed_pairs)),
      bias(setup.bias ? std::make_optional<forces::BiasLink>(domain, *setup.bias) : std::nullopt),
      repartitioner(setup.has_several_ranks() ? std::make_optional<Repartitioner>(
                                                    domain, sort, setup, decomposition, capacities,
                                                    reach_of(forces, setup), size_of(atoms))
                                              : std::nullopt),
      common_halt(domain),
      sites(domain, setup.system),
      motion(domain, setup.system, setup.settings, start,
             !setup.has_several_ranks() && setup.extra_forces.empty() &&
                 dynamics::sites_suit_the_update(setup.system, setup.settings)),
      overlap_(choose_overlap(device.capabilities(), setup)) {
    if (repartitioner)
        halo_list.emplace(domain, topology, sort, repartitioner->halo_sort(), setup.schedule,
                          capacities.halo_rows, setup.tuning);
    fit_perturbed_pairs();
    if (setup.follows_system()) probe.emplace(domain, setup.schedule.cutoff);
    if (setup.settings.minimises()) minimiser.emplace(domain, motion.constraints(), setup.settings);
    motion.add_after_drift = [this](gpu::Plan& plan, const StepWorkload& workload,
                                    int step_offset) {
        for (const auto& force : forces) force->add_after_drift(plan, workload, step_offset);
    };
    upload(domain, atoms);
    load_all_but_atoms(start);
}

void Stages::load_all_but_atoms(const State& start) {
    domain.write_box(start.box);
    domain.parameters.reset_to(start.parameters);
    motion.restart_from(start);
    for (const auto& force : forces) force->start_from(start);
}

void Stages::grow_lists(const Status& status) {
    list.grow(status);
    if (halo_list) halo_list->grow(status);
    fit_perturbed_pairs();
}

void Stages::fit_perturbed_pairs() {
    if (!perturbed_pairs) return;
    alchemy::PerturbedPairList::Lists lists = {&list};
    if (halo_list) lists.push_back(&*halo_list);
    perturbed_pairs->make_room_for(lists);
}

std::int64_t Stages::listed_terms() const {
    std::int64_t total = 0;
    for (const auto& force : forces) total += force->listed_terms();
    return total;
}

void Stages::add_sort(gpu::Plan& plan) const {
    motion.add_before_sort(plan);
    sort.add_sort(plan);
}

void Stages::add_search(gpu::Plan& plan) const {
    topology.add_after_sort(plan, domain);
    if (listed_terms() > 0) {
        plan.clear(gpu::Phase::sort,
                   {domain.status.memory(), offsetof(Status, listed_terms), sizeof(int)});
    }
    for (const auto& force : forces) force->add_after_sort(plan);
    sites.add_after_sort(plan);
    motion.add_after_sort(plan);
    list.add_search(plan);
    if (halo_list) halo_list->add_search(plan);
    if (perturbed_pairs) perturbed_pairs->add_selection(plan);
}

int Stages::later_rounds() const {
    int rounds = 0;
    for (const auto& force : forces) rounds += force->message_rounds();
    return rounds;
}

bool Stages::halo_has_own_lane() const {
    return halo_list && overlap_ == Overlap::side_lane && !domain.transport->needs_host() &&
           later_rounds() == 0;
}

void Stages::postpone_local_pairs(gpu::Plan& plan, const StepWorkload& workload,
                                  int step_offset) const {
    const int rounds = 1 + std::max(later_rounds(), 1);  // the halo's forces go with the second
    for (int round = 0; round < rounds; ++round) {
        gpu::Plan slice;
        if (workload.prune && round == 0) list.add_prune(slice);
        pairs.add_forces(slice, list, workload, step_offset, {round, rounds});
        plan.postpone(std::move(slice));
    }
}

// The mesh and the halo are chains of short launches and messages, so they take the lanes with
// priority, and the work that needs neither fills the rest of the device. Every message is sent as
// early, and awaited as late, as it can be. A driver may run two lanes one after the other, in
// either order, so the halo's lane waits for a peer only when the main lane has sent everything.
void Stages::add_forces_on_atoms_and_sites(gpu::Plan& plan, const StepWorkload& workload,
                                           int step_offset) const {
    const auto for_each_force = [&](auto add) {
        for (const auto& force : forces) std::invoke(add, force, plan, workload, step_offset);
    };
    const auto add_local_work = [&] {
        if (!halo_list) for_each_force(&Force::add_forces);
        pairs.add_forces(plan, list, workload, step_offset);
    };
    const auto add_halo_work = [&] {
        domain.halo->add_receive_positions(plan);
        if (!halo_list) return;
        if (workload.prune) halo_list->add_prune(plan);
        pairs.add_forces(plan, *halo_list, workload, step_offset);
        for_each_force(&Force::add_forces);
        domain.halo->add_send_forces(plan);
    };
    for (const auto& force : forces) force->add_parameters(plan, step_offset);
    if (overlap_ == Overlap::side_lane) {
        plan.alongside([&] {
            if (workload.prune) list.add_prune(plan);
            add_local_work();
        });
    }
    // Pruning comes early, so that it parts no launches that could be joined.
    if (overlap_ == Overlap::none && workload.prune) list.add_prune(plan);
    if (overlap_ == Overlap::slices) postpone_local_pairs(plan, workload, step_offset);
    if (halo_has_own_lane()) {
        plan.alongside([&] { domain.halo->add_send_positions(plan); }, gpu::Lane::errand);
        for_each_force(&Force::add_start);
        plan.alongside(
            [&] {
                common_halt.add_start(plan);
                add_halo_work();
                common_halt.add_finish(plan, step_offset);
                domain.halo->add_receive_forces(plan);
            },
            gpu::Lane::errand);
        for_each_force(&Force::add_finish);
    } else {
        domain.halo->add_send_positions(plan);
        for_each_force(&Force::add_start);
        common_halt.add_start(plan);
        add_halo_work();
        if (overlap_ == Overlap::none) add_local_work();
        common_halt.add_finish(plan, step_offset);
        for_each_force(&Force::add_finish);
        domain.halo->add_receive_forces(plan);
    }
    while (plan.has_postponed_work()) plan.alongside([&] { plan.take_up_postponed_work(); });
    plan.join();
}

void Stages::add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    add_forces_on_atoms_and_sites(plan, workload, step_offset);
    sites.add_spread(plan, workload);
}

void Stages::add_step(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    add_forces_on_atoms_and_sites(plan, workload, step_offset);
    add_motion(plan, workload, step_offset);
}

void Stages::add_motion(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    if (!motion.carries_sites()) sites.add_spread(plan, workload);
    motion.add_step(plan, workload, step_offset);
    if (!motion.carries_sites()) sites.add_construct(plan);
}

}  // namespace tessera::engine
