#include "domain/migration.h"

#include "domain/templates.h"
#include "domain/transfer.h"
#include "model/update_groups.h"

namespace tessera::domain {
namespace {

using gpu::Phase;

/// Each template atom's index offset to the leader of its update group.
std::vector<int> offsets_to_leaders(const System& system) {
    std::vector<int> offsets;
    for (const UpdateGroups& molecule : update_groups_of(system)) {
        for (int atom = 0; atom < size_of(molecule.group_of_atom); ++atom) {
            offsets.push_back(molecule.groups[molecule.group_of_atom[atom]].atoms[0] - atom);
        }
    }
    return offsets;
}

}  // namespace

std::vector<AtomRecord> records_of_domain(const System& system, const State& state,
                                          const Decomposition& decomposition, int rank) {
    std::vector<AtomRecord> records = make_records(system, state);
    if (decomposition.domains() == 1 && rank == 0) return records;
    const std::vector<int> offsets = offsets_to_leaders(system);
    std::erase_if(records, [&](const AtomRecord& record) {
        const int leader = record.info.atom + offsets[record.info.template_atom];
        return decomposition.owner_of(state.box, state.positions[leader]) != rank;
    });
    return records;
}

Migration::Migration(const Domain& domain, const System& system)
    : domain_(domain),
      program_(domain.device.compile("domain/migration.cl", {})),
      leader_offsets_(domain.device, offsets_to_leaders(system)),
      counts_(domain.device, domain.ranks.size()),
      uppers_(domain.device, domain.ranks.size()),
      routes_(domain.device, domain.atoms.owned_slots),
      post_(domain.device, *domain.transport) {}

int Migration::exchange(const Decomposition& decomposition) {
    const LocalAtoms& atoms = domain_.atoms;
    std::vector<float4> uppers;
    for (int rank = 0; rank < decomposition.domains(); ++rank)
        uppers.push_back(to_float4(decomposition.region_of(rank).upper));
    uppers_.write(uppers);

    gpu::Plan route;
    route.clear(Phase::sort, counts_.all());
    domain_.launch(route, Phase::sort, program_->kernel("route_atoms"), atoms.owned_slots,
                   {{"leader_offsets", leader_offsets_},
                    {"uppers", uppers_},
                    {"along_x", decomposition.grid()[0]},
                    {"along_y", decomposition.grid()[1]},
                    {"along_z", decomposition.grid()[2]},
                    {"rank", domain_.ranks.rank()},
                    {"slots", atoms.owned_slots},
                    {"routes", routes_},
                    {"counts", counts_}});
    domain_.device.run(route);

    const std::vector<int> counts = counts_.read();
    const mpi::Parcels leaving = mpi::parcels_of(counts),
                       arriving = mpi::parcels_of(domain_.ranks.all_to_all(counts));
    arrivals_ = mpi::items_in(arriving);
    post_.address(leaving, arriving, sizeof(AtomRecord));
    counts_.write(mpi::starts_of(counts));

    gpu::Plan send;
    domain_.launch(send, Phase::sort, program_->kernel("evict_atoms"), atoms.owned_slots,
                   {{"routes", routes_},
                    {"rank", domain_.ranks.rank()},
                    {"slots", atoms.owned_slots},
                    {"periodic_axes", decomposition.periodic_axes()},
                    {"cursors", counts_},
                    {"outbox", post_.outbox()}});
    post_.add_exchange(send);
    domain_.device.run(send);
    return arrivals_ - mpi::items_in(leaving);
}

void Migration::add_admit(gpu::Plan& plan) const {
    if (arrivals_ == 0) return;
    const LocalAtoms& atoms = domain_.atoms;
    plan.clear(Phase::sort, counts_.all());
    domain_.launch(plan, Phase::sort, program_->kernel("admit_atoms"), atoms.owned_slots,
                   {{"inbox", post_.inbox()},
                    {"arrivals", arrivals_},
                    {"slots", atoms.owned_slots},
                    {"tickets", counts_}});
}

std::vector<AtomRecord> Migration::read_arrivals() const {
    std::vector<AtomRecord> records(arrivals_);
    post_.inbox().memory()->read(records.data(), 0, records.size() * sizeof(AtomRecord));
    return records;
}

}  // namespace tessera::domain
