#include "engine/partition.h"

namespace tessera::engine {

Partition::Partition(domain::Domain& domain, search::CellSort& owned_sort,
                     const Blueprint& blueprint, const domain::Decomposition& decomposition,
                     const Room& room, int atoms)
    : domain_(domain),
      owned_sort_(owned_sort),
      blueprint_(blueprint),
      room_(room),
      atoms_(atoms),
      migration_(domain, blueprint.system),
      choice_(domain, domain::Links(blueprint.system, blueprint.settings), room.link_slots),
      halo_sort_(domain, domain.atoms.owned_slots, room.near_slots,
                 halo_grid(blueprint, decomposition)) {
    domain.halo = choice_.halo();
}

std::optional<Partition::Shortage> Partition::renew(const domain::Decomposition& decomposition) {
    const domain::Communicator& ranks = domain_.ranks;
    Room needed;
    owned_sort_.set_grid(owned_grid(blueprint_, decomposition));
    halo_sort_.set_grid(halo_grid(blueprint_, decomposition));

    atoms_ += migration_.exchange(decomposition);
    needed.owned_slots = search::slots_needed(owned_sort_.shape(), atoms_);
    if (ranks.any(needed.owned_slots > room_.owned_slots))
        return Shortage{needed, migration_.read_arrivals()};
    gpu::Plan sort_owned;
    choice_.add_drop(sort_owned);
    migration_.add_admit(sort_owned);
    owned_sort_.add_sort(sort_owned);
    domain_.device.run(sort_owned);

    const int near_atoms =
        choice_.count_near_atoms(decomposition, blueprint_.schedule.outer_radius);
    needed.near_slots = search::slots_needed(halo_sort_.shape(), near_atoms);
    if (ranks.any(needed.near_slots > room_.near_slots)) return Shortage{needed};
    gpu::Plan sort_halo;
    choice_.add_import_near_atoms(sort_halo);
    halo_sort_.add_sort(sort_halo);
    choice_.add_adopt(sort_halo, halo_sort_.destinations());
    domain_.device.run(sort_halo);

    needed.link_slots = choice_.count_linked_atoms();
    if (ranks.any(needed.link_slots > room_.link_slots)) return Shortage{needed};
    choice_.import_linked_atoms();
    choice_.halo()->connect();
    return std::nullopt;
}

}  // namespace tessera::engine
