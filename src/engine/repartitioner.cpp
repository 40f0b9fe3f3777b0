#include "engine/repartitioner.h"

namespace tessera::engine {

Repartitioner::Repartitioner(domain::Domain& domain, search::CellSort& owned_sort,
                             const RunSetup& setup, const domain::Decomposition& decomposition,
                             const Capacities& capacities, const domain::BondedReach& reach,
                             int atoms)
    : domain_(domain),
      owned_sort_(owned_sort),
      setup_(setup),
      capacities_(capacities),
      atoms_(atoms),
      migration_(domain, setup.system),
      choice_(domain, reach, capacities.link_slots),
      halo_sort_(domain, domain.atoms.owned_slots, capacities.near_slots,
                 halo_grid(setup, decomposition)) {
    domain.halo = choice_.halo();
}

std::optional<Repartitioner::Shortage> Repartitioner::renew(
    const domain::Decomposition& decomposition) {
    const mpi::Communicator& ranks = domain_.ranks;
    Capacities needed;
    owned_sort_.set_grid(owned_grid(setup_, decomposition));
    halo_sort_.set_grid(halo_grid(setup_, decomposition));

    atoms_ += migration_.exchange(decomposition);
    needed.owned_slots = search::slots_needed(owned_sort_.shape(), atoms_);
    if (ranks.any(needed.owned_slots > capacities_.owned_slots))
        return Shortage{needed, migration_.read_arrivals()};
    gpu::Plan sort_owned;
    choice_.add_drop(sort_owned);
    migration_.add_admit(sort_owned);
    owned_sort_.add_sort(sort_owned);
    domain_.device.run(sort_owned);

    const int near_atoms = choice_.count_near_atoms(decomposition, setup_.schedule.outer_radius);
    needed.near_slots = search::slots_needed(halo_sort_.shape(), near_atoms);
    if (ranks.any(needed.near_slots > capacities_.near_slots)) return Shortage{needed};
    gpu::Plan sort_halo;
    choice_.add_import_near_atoms(sort_halo);
    halo_sort_.add_sort(sort_halo);
    choice_.add_adopt(sort_halo, halo_sort_.destinations());
    domain_.device.run(sort_halo);

    needed.link_slots = choice_.count_linked_atoms();
    if (ranks.any(needed.link_slots > capacities_.link_slots)) return Shortage{needed};
    choice_.import_linked_atoms();
    choice_.halo()->connect();
    return std::nullopt;
}

}  // namespace tessera::engine
