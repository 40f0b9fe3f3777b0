#include "domain/rank_halo.h"

namespace tessera::domain {

using gpu::Phase;

RankHalo::RankHalo(const Domain& domain)
    : exports(domain.device, 0),
      import_slots(domain.device, domain.atoms.slots - domain.atoms.owned_slots),
      mailbox(domain.device, domain.ranks),
      domain_(domain),
      program_(domain.device.compile("domain/halo_traffic.cl", domain.constants())) {}

void RankHalo::add_share_positions(gpu::Plan& plan) const {
    add_send(plan, domain_.atoms.positions, true);
}

void RankHalo::add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const {
    add_send(plan, values, false);
}

void RankHalo::add_send(gpu::Plan& plan, const gpu::Buffer<float4>& values,
                        bool are_positions) const {
    const int exported = items_in(outgoing), imported = items_in(incoming);
    plan.launch(Phase::halos, program_->kernel("pack_values"), exported,
                {{"box", domain_.box},
                 {"exports", exports},
                 {"count", exported},
                 {"are_positions", int{are_positions}},
                 {"values", values},
                 {"outbox", mailbox.outbox()}});
    mailbox.add_exchange(plan, outgoing, incoming, sizeof(float4));
    plan.launch(Phase::halos, program_->kernel("unpack_values"), imported,
                {{"import_slots", import_slots},
                 {"count", imported},
                 {"inbox", mailbox.inbox()},
                 {"values", values}});
}

void RankHalo::add_return_forces(gpu::Plan& plan) const {
    const int exported = items_in(outgoing), imported = items_in(incoming);
    plan.launch(Phase::halos, program_->kernel("pack_forces"), imported,
                {{"import_slots", import_slots},
                 {"count", imported},
                 {"forces", domain_.atoms.forces},
                 {"outbox", mailbox.outbox()}});
    mailbox.add_exchange(plan, incoming, outgoing, sizeof(float4));
    plan.launch(Phase::halos, program_->kernel("unpack_forces"), exported,
                {{"exports", exports},
                 {"count", exported},
                 {"inbox", mailbox.inbox()},
                 {"forces", domain_.atoms.forces}});
}

}  // namespace tessera::domain
