#include "domain/rank_halo.h"

#include <algorithm>
#include <stdexcept>

#include "gpu/growth.h"
#include "gpu/shapes.h"

namespace tessera::domain {

using gpu::Phase;

RankHalo::RankHalo(const Domain& domain)
    : exports(domain.device, 0),
      import_slots(domain.device, domain.atoms.slots - domain.atoms.owned_slots),
      domain_(domain),
      program_(domain.device.compile("domain/halo_traffic.cl", domain.constants())),
      route_(domain.device, domain.ranks, mpi::Route::Purpose::halos),
      exported_(domain.device, 0),
      imported_(domain.device, 0) {}

void RankHalo::connect() {
    route_.connect(mpi::parts_of(outgoing), mpi::parts_of(incoming), width_ * sizeof(float));
    gpu::make_room(domain_.device, exported_, width_ * route_.near_size());
    gpu::make_room(domain_.device, imported_, width_ * route_.far_size());
}

void RankHalo::add_share_positions(gpu::Plan& plan) const {
    add_pack_values(plan, domain_.atoms.positions, true);
    route_.add_delivery(plan, exported_.memory(), imported_.memory());
    add_unpack_values(plan, domain_.atoms.positions);
}

void RankHalo::add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const {
    if (width_ < 4) throw std::logic_error("a halo shares values that it was not told to expect");
    add_pack_values(plan, values, false);
    route_.add_delivery(plan, exported_.memory(), imported_.memory());
    add_unpack_values(plan, values);
}

void RankHalo::add_return_forces(gpu::Plan& plan) const {
    add_pack_forces(plan);
    route_.add_collection(plan, exported_.memory(), imported_.memory());
    add_unpack_forces(plan);
}

void RankHalo::add_round_trip(gpu::Plan& plan, const std::function<void()>& add_forces) const {
    add_pack_values(plan, domain_.atoms.positions, true);
    route_.add_outward(plan, exported_.memory(), imported_.memory());
    add_unpack_values(plan, domain_.atoms.positions);
    add_forces();
    add_pack_forces(plan);
    route_.add_homeward(plan, exported_.memory(), imported_.memory());
    add_unpack_forces(plan);
}

void RankHalo::add_pack_values(gpu::Plan& plan, const gpu::Buffer<float4>& values,
                               bool are_positions) const {
    domain_.launch(plan, Phase::halos, program_->kernel("pack_values"), mpi::items_in(outgoing),
                   {{"exports", exports},
                    {"count", mpi::items_in(outgoing)},
                    {"are_positions", int{are_positions}},
                    {"values", values},
                    {"outbox", exported_},
                    {"width", width_}});
}

void RankHalo::add_unpack_values(gpu::Plan& plan, const gpu::Buffer<float4>& values) const {
    plan.launch(Phase::halos, program_->kernel("unpack_values"), mpi::items_in(incoming),
                {{"import_slots", import_slots},
                 {"count", mpi::items_in(incoming)},
                 {"inbox", imported_},
                 {"width", width_},
                 {"values", values}});
}

void RankHalo::add_pack_forces(gpu::Plan& plan) const {
    domain_.launch(plan, Phase::halos, program_->kernel("pack_forces"), mpi::items_in(incoming),
                   {{"import_slots", import_slots},
                    {"count", mpi::items_in(incoming)},
                    {"outbox", imported_},
                    {"width", width_}});
}

void RankHalo::add_unpack_forces(gpu::Plan& plan) const {
    const int count = mpi::items_in(outgoing);
    domain_.launch(
        plan, Phase::halos, program_->kernel("unpack_forces"),
        runs_gpu_shapes(domain_.device.capabilities()) ? count : std::min(count, 1),
        {{"exports", exports}, {"count", count}, {"inbox", exported_}, {"width", width_}});
}

}  // namespace tessera::domain
