#include "domain/rank_halo.h"

#include <stdexcept>

#include "gpu/shapes.h"

namespace tessera::domain {

using gpu::Phase;

RankHalo::RankHalo(const Domain& domain)
    : exports(domain.device, 0),
      import_slots(domain.device, domain.atoms.slots - domain.atoms.owned_slots),
      domain_(domain),
      program_(domain.device.compile("domain/halo_traffic.cl", domain.constants())),
      trip_(*domain.transport, mpi::Transport::Purpose::halos),
      sizes_(domain.device, 1),
      exported_(domain.device, 0),
      imported_(domain.device, 0) {}

void RankHalo::connect() {
    trip_.connect(mpi::parts_of(outgoing), mpi::parts_of(incoming), width_ * sizeof(float));
    const HaloSizes sizes = {mpi::items_in(outgoing), mpi::items_in(incoming), width_};
    sizes_.write_one(sizes);
    domain_.headroom->make_room(exported_, static_cast<std::size_t>(width_) * sizes.exports);
    domain_.headroom->make_room(imported_, static_cast<std::size_t>(width_) * sizes.imports);
}

void RankHalo::add_send_positions(gpu::Plan& plan) const {
    add_send_values(plan, domain_.atoms.positions, true);
}

void RankHalo::add_receive_positions(gpu::Plan& plan) const {
    add_receive_values(plan, domain_.atoms.positions);
}

void RankHalo::add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const {
    if (width_ < 4) throw std::logic_error("a halo shares values that it was not told to expect");
    add_send_values(plan, values, false);
    add_receive_values(plan, values);
}

void RankHalo::add_send_values(gpu::Plan& plan, const gpu::Buffer<float4>& values,
                               bool are_positions) const {
    domain_.launch(plan, Phase::halos, program_->kernel("pack_values"), exported_.size() / width_,
                   {{"exports", exports},
                    {"sizes", sizes_},
                    {"are_positions", int{are_positions}},
                    {"values", values},
                    {"outbox", exported_}});
    trip_.outward->add_send(plan, exported_.memory(), imported_.memory());
}

void RankHalo::add_receive_values(gpu::Plan& plan, const gpu::Buffer<float4>& values) const {
    trip_.outward->add_receive(plan);
    plan.launch(Phase::halos, program_->kernel("unpack_values"), imported_.size() / width_,
                {{"import_slots", import_slots},
                 {"sizes", sizes_},
                 {"inbox", imported_},
                 {"values", values}});
}

void RankHalo::add_send_forces(gpu::Plan& plan) const {
    domain_.launch(plan, Phase::halos, program_->kernel("pack_forces"), imported_.size() / width_,
                   {{"import_slots", import_slots}, {"sizes", sizes_}, {"outbox", imported_}});
    trip_.homeward->add_send(plan, imported_.memory(), exported_.memory());
}

void RankHalo::add_receive_forces(gpu::Plan& plan) const {
    trip_.homeward->add_receive(plan);
    domain_.launch(plan, Phase::halos, program_->kernel("unpack_forces"),
                   runs_gpu_shapes(domain_.device.capabilities()) ? exported_.size() / width_ : 1,
                   {{"exports", exports}, {"sizes", sizes_}, {"inbox", exported_}});
}

}  // namespace tessera::domain
