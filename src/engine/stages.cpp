#include "engine/stages.h"

#include "domain/transfer.h"

namespace tessera::engine {
namespace {

/// On an H200 through OpenCL, the fork and join cost 23,536 atoms 7 us a step and save 94,144
/// atoms 14. In a CUDA graph they save 9 and 13 us.
constexpr int fewest_atoms_to_overlap_in_opencl = 45000;

Overlap choose_overlap(const gpu::DeviceInfo& device, const RunSetup& setup) {
    const bool lanes_have_priorities = device.backend == "cuda";
    if (setup.has_several_ranks())
        return lanes_have_priorities ? Overlap::side_lane : Overlap::slices;
    if (!device.capabilities.is_gpu || !setup.settings.uses_mesh()) return Overlap::none;
    const bool pays = setup.tuning.lanes > 0
                          ? setup.tuning.lanes > 1
                          : device.backend == "cuda" ||
                                setup.system.atom_count() >= fewest_atoms_to_overlap_in_opencl;
    return pays ? Overlap::side_lane : Overlap::none;
}

std::optional<Repartitioner> make_repartitioner(domain::Domain& domain, search::CellSort& sort,
                                                const RunSetup& setup,
                                                const domain::Decomposition& decomposition,
                                                const Capacities& capacities, int atoms) {
    if (!setup.has_several_ranks()) return std::nullopt;
    return std::make_optional<Repartitioner>(domain, sort, setup, decomposition, capacities, atoms);
}

}  // namespace

Stages::Stages(gpu::Device& device, const RunSetup& setup,
               const domain::Decomposition& decomposition, const Capacities& capacities,
               const State& start, std::span<const AtomRecord> atoms)
    : domain(device, setup.system,
             {capacities.owned_slots, capacities.near_slots + capacities.link_slots},
             setup.deterministic, setup.ranks),
      sort(domain, 0, domain.atoms.owned_slots, owned_grid(setup, decomposition)),
      repartitioner(
          make_repartitioner(domain, sort, setup, decomposition, capacities, size_of(atoms))),
      topology(domain, setup.system, setup.tuning),
      list(domain, topology, sort, sort, setup.schedule, capacities.rows, setup.tuning),
      pairs(domain, topology, setup.system, setup.settings, setup.tuning),
      listed(domain, setup.system, setup.settings),
      sites(domain, setup.system),
      mesh(domain, setup.system, setup.settings, setup.mesh_ranks),
      motion(domain, setup.system, setup.settings, start),
      overlap_(choose_overlap(device.info(), setup)) {
    if (repartitioner)
        halo_list.emplace(domain, topology, sort, repartitioner->halo_sort(), setup.schedule,
                          capacities.halo_rows, setup.tuning);
    if (setup.settings.minimises()) minimiser.emplace(domain, motion.constraints(), setup.settings);
    upload(domain, atoms);
    domain.write_box(start.box);
}

void Stages::add_sort(gpu::Plan& plan) const {
    motion.add_before_sort(plan);
    sort.add_sort(plan);
}

void Stages::add_search(gpu::Plan& plan) const {
    topology.add_after_sort(plan, domain);
    listed.add_after_sort(plan);
    mesh.add_after_sort(plan);
    motion.add_after_sort(plan);
    list.add_search(plan);
    if (halo_list) halo_list->add_search(plan);
}

void Stages::add_pairs(gpu::Plan& plan, const search::PairList& of, domain::Outputs outputs,
                       bool prunes) const {
    if (prunes) of.add_prune(plan);
    pairs.add_forces(plan, of, outputs);
}

void Stages::postpone_local_pairs(gpu::Plan& plan, domain::Outputs outputs, bool prunes) const {
    constexpr int halo_rounds = 2;
    const int rounds = halo_rounds + mesh.rounds();
    for (int round = 0; round < rounds; ++round) {
        gpu::Plan slice;
        if (prunes && round == 0) list.add_prune(slice);
        pairs.add_forces(slice, list, outputs, {round, rounds});
        plan.postpone(std::move(slice));
    }
}

// The mesh and the halo are chains of short launches and messages, so they take the main lane, and
// the work that needs neither fills the rest of the device.
void Stages::add_forces(gpu::Plan& plan, domain::Outputs outputs, bool prunes,
                        int step_offset) const {
    const auto add_local_work = [&] {
        if (!repartitioner) listed.add_forces(plan, outputs, step_offset);
        add_pairs(plan, list, outputs, prunes);
    };
    if (overlap_ == Overlap::side_lane) plan.alongside(add_local_work);
    if (overlap_ == Overlap::slices) postpone_local_pairs(plan, outputs, prunes);
    mesh.add_start(plan);
    domain.halo->add_round_trip(plan, [&] {
        if (repartitioner) {
            add_pairs(plan, *halo_list, outputs, prunes);
            listed.add_forces(plan, outputs, step_offset);
        }
        if (overlap_ == Overlap::none) add_local_work();
    });
    mesh.add_finish(plan, outputs, step_offset);
    while (plan.has_postponed_work()) plan.alongside([&] { plan.take_up_postponed_work(); });
    plan.join();
    sites.add_spread(plan, outputs);
}

void Stages::add_step(gpu::Plan& plan, const dynamics::Needs& needs, bool prunes,
                      int step_offset) const {
    add_forces(plan, needs.outputs, prunes, step_offset);
    motion.add_step(plan, needs, step_offset);
    sites.add_construct(plan);
}

}  // namespace tessera::engine
